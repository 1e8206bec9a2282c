"""Reading what the lemmatizer, the morphologizer and the glosser learn from besides the language's own gold."""

from collections.abc import Iterator

from corpora.core.document import Token
from corpora.core.features import join_features, split_bundle
from corpora.core.languages import get_equivalent_codes
from corpora.core.tagsets import map_to_upos
from corpora.lexicons.queries import iterate_inflections, iterate_senses
from models.glossing.resources import GlossResources, build_gloss_resources
from models.lemmatization.lemmatizer import count_lemmas
from models.lemmatization.resources import LemmaResources, build_lemma_resources
from models.models import TrainingSource
from models.morphology.morphologizer import MorphologyResources, build_morphology_resources
from models.pos.transposition import ALTERNATIVE_SEPARATOR
from models.services.layers.dataset import LayerDataset, get_input_tokens


def _iter_lexicon_tokens(dataset: LayerDataset) -> Iterator[Token]:
    """Yield each entry of the language's tag lexicons as a token."""
    if not dataset.sample:
        for form, tag, lemma, bundle in iterate_inflections(dataset.language):
            if upos := map_to_upos(tag, dataset.language):
                yield Token(1, form, lemma, upos, feats=join_features(split_bundle(bundle)))


def _iter_senses(language: str, sample: bool) -> Iterator[tuple[str, str]]:
    """Yield (lemma, synset id) for each sense in the wordnets of `language`. They are read on first use."""
    for sense in iterate_senses(language, sample):
        yield sense.lemma.replace("_", " "), sense.synset


def read_lemma_resources(dataset: LayerDataset) -> tuple[LemmaResources, list[TrainingSource]]:
    raw_sentences = dataset.read_unlabelled_sentences()
    sources = [source for source in dataset.get_sources() if source.role == "raw"]
    related_tables = []
    for sentences, related_sources in dataset.iter_related_gold("lemma"):
        related_tables.append(count_lemmas(sentences))
        sources += related_sources
    lexicon_tokens = _iter_lexicon_tokens(dataset)
    senses = _iter_senses(dataset.language, dataset.sample)
    return build_lemma_resources(dataset.language, raw_sentences, related_tables, lexicon_tokens, senses), sources


def read_morphology_resources(dataset: LayerDataset) -> tuple[MorphologyResources, list[TrainingSource]]:
    """Train the transfer stage on the first related language that has features, and on the lexicons."""
    sentences, sources = next(dataset.iter_related_gold("feats"), ([], []))
    lexicon_tokens = [token for token in _iter_lexicon_tokens(dataset) if token.feats]
    return build_morphology_resources(dataset.language, sentences, lexicon_tokens), sources


def read_gloss_resources(dataset: LayerDataset, gloss_language: str) -> GlossResources:
    # The language's own corpora would bring in its test sentences.
    is_same_language = dataset.language in get_equivalent_codes(gloss_language)
    gloss_rows = [] if is_same_language else dataset.read_related_rows(gloss_language)
    gloss_tokens = (token for row in gloss_rows for token in get_input_tokens(row.sentence))
    senses = list(_iter_senses(dataset.language, dataset.sample))
    # The word list leads to the wordnets of the related languages.
    equivalents = {word for words in dataset.word_pairs.values() for word in words.lower().split(ALTERNATIVE_SEPARATOR)}
    for language in dataset.related_corpora.keys() - {gloss_language}:
        senses += [sense for sense in _iter_senses(language, dataset.sample) if sense[0].lower() in equivalents]
    return build_gloss_resources(gloss_language, gloss_tokens, _iter_senses(gloss_language, dataset.sample), senses)
