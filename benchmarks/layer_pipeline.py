"""The tagger, lemmatizer, morphologizer and glosser of the layer benchmark, trained on files without a database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec import structs

from benchmarks.datasets import DATA_DIRECTORY
from benchmarks.tagger_data import RELATED_LANGUAGE_PATTERNS, iter_sentences, load_unlabelled_sentences
from benchmarks.taggers import CONTEXT
from corpora.core.document import Sentence, Token
from corpora.core.languages import get_equivalent_codes, get_related_languages
from corpora.core.tagsets import map_to_upos
from corpora.formats import InputFile, omw
from models.common.labelled_data import LabelledSentence, select_trusted_values
from models.common.ranking import Ranking
from models.glossing.glosser import Glosser, fit_glosser
from models.glossing.resources import GlossResources, build_gloss_resources
from models.lemmatization.lemmatizer import Lemmatizer, count_lemmas, fit_lemmatizer
from models.lemmatization.resources import LemmaResources, build_lemma_resources
from models.morphology.morphologizer import Morphologizer, MorphologyResources, fit_morphologizer
from models.pos import TaggerConfig
from models.pos.adaptation import adapt_tagger
from models.pos.data import TransferResources, build_target_example
from models.pos.training import fit_tagger
from models.pos.transfer_model import TransferModel
from models.pos.transposition import load_default_word_list

# A UPOS and its confidence.
type ScoredTag = tuple[str, float]


@dataclass(frozen=True)
class Resources:
    """What a retraining reuses. A layer whose resources are None is not trained."""

    lemma: LemmaResources
    feats: MorphologyResources | None = None
    gloss: GlossResources | None = None


@dataclass
class LayerModels:
    """The models of the layers that follow the tagger, in the order in which they run."""

    models: dict[str, Lemmatizer | Morphologizer | Glosser] = field(default_factory=dict)

    def predict(self, sentence: Sentence, tags: Sequence[ScoredTag]) -> dict[str, list[Ranking]]:
        """Return the values of each layer, given `tags` and the predictions in the layers before it."""
        tokens = [
            Token(token.id, token.form, upos=tag, confidence={"tag": confidence})
            for token, (tag, confidence) in zip(sentence.tokens, tags, strict=True)
        ]
        rankings = {}
        for layer, model in self.models.items():
            rankings[layer] = model.rank_values(tokens)
            values = [ranking[0][0] if ranking else "" for ranking in rankings[layer]]
            tokens = [token.replace_value(layer, value) for token, value in zip(tokens, values, strict=True)]
        return rankings


def read_gold(pattern: str, language: str) -> list[Sentence]:
    """Return the sentences of the files that match `pattern`, with plain UPOS tags."""
    sentences = list(iter_sentences(pattern, language))
    for sentence in sentences:
        for token in sentence.tokens:
            token.upos = map_to_upos(token.upos) or "X"
    return sentences


@cache
def read_related_gold(language: str) -> list[Sentence]:
    return read_gold(RELATED_LANGUAGE_PATTERNS[language], language)


def label_sentences(sentences: Sequence[Sentence], layer: str) -> list[LabelledSentence]:
    """Return those of `sentences` that have gold in `layer`, selected as a training on a corpus selects them."""
    labelled_sentences = []
    for sentence in sentences:
        values = select_trusted_values([token.get_value(layer) for token in sentence.tokens], layer)
        if any(values):
            labelled_sentences.append(LabelledSentence(sentence.tokens, values))
    return labelled_sentences


def iter_senses(language: str) -> Iterator[tuple[str, str]]:
    for code in get_equivalent_codes(language):
        for path in sorted(DATA_DIRECTORY.glob(f"wordnet/*/*-{code}.tab")):
            yield from ((entry.word, entry.value) for entry in omw.read_lemmas(InputFile(path)))


@cache
def load_resources(language: str) -> Resources:
    """Return the resources of a regional language that is glossed in French, for its lemmas and its glosses."""
    word_pairs = load_default_word_list(language)
    related_gold = [label_sentences(read_related_gold(code), "lemma") for code in get_related_languages(language)]
    related_tables = [count_lemmas(sentences) for sentences in related_gold if sentences]
    raw_sentences = load_unlabelled_sentences(language)
    lemma_resources = build_lemma_resources(language, raw_sentences, related_tables, senses=iter_senses(language))
    french_tokens = (token for sentence in read_related_gold("fr") for token in sentence.tokens)
    gloss_resources = build_gloss_resources("fr", french_tokens, iter_senses("fr"), iter_senses(language))
    return Resources(
        lemma=structs.replace(lemma_resources, word_pairs=word_pairs),
        gloss=structs.replace(gloss_resources, word_pairs=word_pairs),
    )


def fit_layer_models(sentences: Sequence[Sentence], resources: Resources) -> LayerModels:
    result = LayerModels()
    result.models["lemma"] = fit_lemmatizer(label_sentences(sentences, "lemma"), resources.lemma)
    if resources.feats:
        result.models["feats"] = fit_morphologizer(label_sentences(sentences, "feats"), resources.feats)
    if resources.gloss:
        result.models["gloss"] = fit_glosser(label_sentences(sentences, "gloss"), resources.gloss)
    return result


@dataclass(frozen=True)
class TaggerTrainer:
    """Trains the tagger of `language`, on top of `transfer_model` if there is one."""

    language: str
    recipe: str
    transfer_model: TransferModel | None = None

    def predict_tags(
        self, training: Sequence[Sentence], test: Sequence[Sentence]
    ) -> tuple[list[list[ScoredTag]], dict[str, str]]:
        """Return the tags of each sentence of `test`, and the word pairs that the tagger has induced."""
        examples = [build_target_example(sentence) for sentence in training]
        config = TaggerConfig(self.recipe)
        tagger = fit_tagger(config, TransferResources(self.language), examples, CONTEXT, pretrained=self.transfer_model)
        forms = [sentence.forms for sentence in test]
        tagger = adapt_tagger(tagger, forms, CONTEXT)
        probabilities = tagger.upos_head.predict_proba(forms, CONTEXT)
        tags = ((tagger.upos_head.model.tags[row.argmax()], float(row.max())) for row in probabilities)
        assert tagger.transfer_model
        return [[next(tags) for _form in words] for words in forms], tagger.transfer_model.induced_pairs
