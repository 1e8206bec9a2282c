"""The baseline recipes of the RESTAURE paper: a related language's tagger, transposition and self-training."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice

from corpora.i18n import gettext as _
from models.pos import TaggerConfig
from models.pos.data import (
    Example,
    RuntimeContext,
    Tagset,
    TransferResources,
    Words,
    sample_by_hash,
    sample_unlabelled,
)
from models.pos.external import ExternalModel
from models.pos.melt import MeltModel, fit_melt_model
from models.pos.transposition import WordList

# The limit for each of the target-language gold, the related-language gold and the unlabelled text.
MAX_TOKEN_COUNT = 120_000


def fit_baseline(
    config: TaggerConfig,
    resources: TransferResources,
    examples: Sequence[Example],
    tagset: Tagset,
    context: RuntimeContext,
) -> MeltModel | ExternalModel:
    """Return a model that tags transposed text: an external tagger, or one trained on all the gold.

    `examples` is the target-language gold. With `config.self_train`, that model tags the unlabelled text, and the
    result is a second model, trained on its output and on `examples`.
    """
    word_pairs = {}
    if config.transpose and (resources.related_examples or config.external):
        word_pairs = dict(resources.word_pairs)
    word_list = WordList(word_pairs)
    tag_map = _build_tag_map(examples, tagset)
    target_examples = _transpose_examples(_map_tags(sample_by_hash(examples, MAX_TOKEN_COUNT), tag_map), word_list)

    context.progress(0, 0, _("Learning from gold"))
    initial_model: MeltModel | ExternalModel
    if config.external:
        program_language = next(iter(resources.related_examples), resources.language)
        initial_model = ExternalModel(config.external, program_language, word_pairs)
    else:
        related_examples = sample_by_hash(list(chain(*resources.related_examples.values())), MAX_TOKEN_COUNT)
        training_examples = _map_tags(related_examples, tag_map) + target_examples
        initial_model = fit_melt_model(config.recipe, training_examples, word_pairs, resources.lexicon)
    if not (config.self_train and resources.unlabelled_sentences):
        return initial_model

    context.progress(0, 0, _("Learning from raw text"))
    sentences = sample_unlabelled(resources.unlabelled_sentences, MAX_TOKEN_COUNT)
    predicted_examples = _map_tags(_predict_examples(initial_model, sentences, context), tag_map)
    # The second model also transposes, since the unlabelled text may lack the spellings that it will have to tag.
    training_examples = _transpose_examples(predicted_examples, word_list) + target_examples
    return fit_melt_model(config.recipe, training_examples, word_pairs, resources.lexicon)


def _predict_examples(
    model: MeltModel | ExternalModel, sentences: Sequence[Words], context: RuntimeContext
) -> list[Example]:
    """Return `sentences` with the best tags of `model`."""
    tag_names = model.tags
    tags = (tag_names[index] for index in model.predict_proba(sentences, context).argmax(axis=1))
    return [Example(forms, list(islice(tags, len(forms)))) for forms in sentences]


def _transpose_examples(examples: Sequence[Example], word_list: WordList) -> list[Example]:
    sentences = word_list.transpose_sentences([example.forms for example in examples])
    return [example._replace(forms=forms) for example, forms in zip(examples, sentences, strict=True)]


def _build_tag_map(examples: Sequence[Example], tagset: Tagset) -> dict[str, str]:
    """Map each tag of `tagset` to itself, and each other UPOS to its most frequent tag in `examples`."""
    counts = Counter(tag for example in examples for tag in example.tags)
    # In ascending order of frequency, so that the most frequent tag of each UPOS is assigned last.
    tags_by_upos = {tagset[tag]: tag for tag in sorted(tagset, key=lambda tag: counts[tag])}
    return tags_by_upos | {tag: tag for tag in tagset} | {"": ""}


def _map_tags(examples: Sequence[Example], tag_map: Mapping[str, str]) -> list[Example]:
    """Replace each tag by its value in `tag_map`, or by "" (untagged) if it has none."""
    return [example._replace(tags=[tag_map.get(tag, "") for tag in example.tags]) for example in examples]
