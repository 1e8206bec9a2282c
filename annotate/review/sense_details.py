"""Senses in the reviewer's languages: their lemmas, examples that colleagues validated, and translated definitions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from django.contrib.auth.models import User
from msgspec import Struct

from annotate.language_scope import ModelScope
from annotate.review.labels import SenseDescription, describe_senses
from annotate.review.pivot_language import get_pivot_language
from corpora.core.document import Sentence
from corpora.core.senses import get_synset_ids
from corpora.core.visibility import Viewer
from corpora.lexicons.lemmas import get_lemmas_by_synset
from corpora.lexicons.queries import cache_lexicon_list, get_synsets
from corpora.models import Corpus, SentenceRow
from corpora.search.concordance import ConcordanceQuery, Hit, find_hits
lazy from models.services.translation.installed import find_installed_engine, translate_texts

# The lemmas of a sense in each language. More would push the English ones off the line.
MAX_LEMMAS = 3
MAX_EXAMPLES = 2
# How many words an example has on each side of the word with the sense.
EXAMPLE_CONTEXT_WORDS = 5


class SenseExample(Struct):
    """A `word` whose sense is gold, with the text `before` and `after` it."""

    before: str
    word: str
    after: str


class TranslatedDefinitions(Struct):
    """Machine translations into `language`, by synset id. `language` is empty if no translator is installed."""

    language: str
    definitions: dict[str, str]


@cache_lexicon_list()
def describe_senses_for_viewer(values: Iterable[str], corpus: Corpus, viewer: Viewer) -> dict[str, SenseDescription]:
    """Return `describe_senses`, with lemmas in the corpus's language ("synonyms") and the viewer's ("pivot")."""
    descriptions = describe_senses(values, corpus.sample)
    synset_ids = [synset_id for label in descriptions for synset_id in get_synset_ids(label)]
    if not synset_ids:
        return descriptions
    keys_by_language = {get_pivot_language(viewer.user_id): "pivot", corpus.language: "synonyms"}
    keys_by_language.pop("", None)
    for language, key in keys_by_language.items():
        lemmas_by_synset = get_lemmas_by_synset(synset_ids, language, corpus.sample)
        for label, description in descriptions.items():
            lemmas = [lemma for synset_id in get_synset_ids(label) for lemma in lemmas_by_synset.get(synset_id, ())]
            if lemmas:
                description[key] = ", ".join(lemmas[:MAX_LEMMAS])
    return descriptions


def find_sense_examples(row: SentenceRow, user: User, synset_ids: Sequence[str]) -> dict[str, list[SenseExample]]:
    """Return examples of each of `synset_ids` for the review of `row`, from the gold that `user` may see.

    They come from other sentences: of the same corpus first, then of the user's other corpora in its language.
    """
    # In a control sentence, examples would act as suggestions.
    if row.is_control:
        return {}
    other_corpora = ModelScope(row.corpus.language, row.corpus.sample).get_visible_corpora(user)
    corpora = [row.corpus, *other_corpora.exclude(pk=row.corpus_id).order_by("pk")]
    viewers = [(corpus, viewer) for corpus in corpora if (viewer := corpus.get_viewer(user))]

    def iter_gold_hits(synset_id: str) -> Iterator[Hit]:
        query = ConcordanceQuery(sense=synset_id, status="gold", layer="sense")
        for corpus, viewer in viewers:
            yield from (hit for hit in find_hits(corpus, viewer, query) if hit.row.content.text != row.content.text)

    return {
        synset_id: [_build_example(hit) for hit in islice(iter_gold_hits(synset_id), MAX_EXAMPLES)]
        for synset_id in synset_ids
    }


def _build_example(hit: Hit) -> SenseExample:
    tokens = hit.view.tokens
    start = max(hit.token_index - EXAMPLE_CONTEXT_WORDS, 0)
    end = hit.token_index + 1 + EXAMPLE_CONTEXT_WORDS
    before = Sentence(tokens[start : hit.token_index + 1]).text.removesuffix(hit.token.form)
    after = Sentence(tokens[hit.token_index : end]).text.removeprefix(hit.token.form)
    return SenseExample("…" * (start > 0) + before, hit.token.form, after + "…" * (end < len(tokens)))


def translate_definitions(corpus: Corpus, viewer: Viewer, synset_ids: Sequence[str]) -> TranslatedDefinitions:
    """Translate the definitions of `synset_ids` into the viewer's pivot language, or else the corpus's language."""
    for language in (get_pivot_language(viewer.user_id), corpus.language):
        # A trained translator reveals its training text, so it serves only the members of a corpus in its language.
        allows_trained = language == corpus.language and not corpus.sample
        if language and (engine := find_installed_engine(language, allows_trained=allows_trained)):
            synsets = get_synsets(synset_ids, corpus.sample)
            translations = translate_texts([synset.definition for synset in synsets.values()], engine, language)
            return TranslatedDefinitions(language, dict(zip(synsets, translations, strict=True)))
    return TranslatedDefinitions("", {})
