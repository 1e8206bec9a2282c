"""The API calls that describe senses and complete typed values on the review screen, and the user's preferences."""

from typing import Annotated

from django.urls import path
from msgspec import Meta, Struct
from rest_framework.request import Request

from annotate.api.decorators import endpoint
from annotate.api.review import LookupQuery
from annotate.permissions import get_corpus, get_request_user, get_sentence
from annotate.review import lookups, sense_details
from annotate.review.pivot_language import set_pivot_language
from corpora.core.languages import MAX_CODE_LENGTH


class SynsetListQuery(Struct):
    """`senses` is at most 12 synset ids, separated by commas."""

    senses: Annotated[str, Meta(pattern=r"^([0-9]{8}-[nvar](,[0-9]{8}-[nvar]){0,11})?$")] = ""

    @property
    def synset_ids(self) -> list[str]:
        return self.senses.split(",") if self.senses else []


class UserPreferences(Struct, forbid_unknown_fields=True):
    """`pivot_language` is the code of the language in which you read the lemmas of senses, or "" for none."""

    pivot_language: Annotated[str, Meta(max_length=MAX_CODE_LENGTH)]


@endpoint("GET", operation_id="sense_examples")
def list_sense_examples(
    request: Request, pk: int, query: SynsetListQuery
) -> dict[str, list[sense_details.SenseExample]]:
    """List validated examples of some senses, from the other sentences that you can see in this sentence's language."""
    row, _viewer = get_sentence(request, pk)
    return sense_details.find_sense_examples(row, get_request_user(request), query.synset_ids)


@endpoint("GET", operation_id="sense_translations")
def translate_definitions(request: Request, pk: int, query: SynsetListQuery) -> sense_details.TranslatedDefinitions:
    """Translate some senses' definitions into your pivot language or the corpus's, if a translator is installed."""
    corpus, viewer = get_corpus(request, pk)
    return sense_details.translate_definitions(corpus, viewer, query.synset_ids)


@endpoint("GET", operation_id="lexicon_words")
def list_lexicon_words(request: Request, pk: int, query: LookupQuery) -> list[str]:
    """List the words of the installed wordnets that can be a lemma or a gloss in a corpus, the commonest first."""
    corpus, _viewer = get_corpus(request, pk)
    return lookups.list_lexicon_words(corpus, query.layer)


@endpoint("GET", operation_id="feature_sets")
def count_feature_sets(request: Request, pk: int) -> dict[str, dict[str, int]]:
    """Count the reviewed features by tag, in a corpus's first sentences and its recently changed ones."""
    corpus, viewer = get_corpus(request, pk)
    return lookups.count_feature_sets(corpus, viewer)


@endpoint("POST", operation_id="set_preferences")
def set_preferences(request: Request, body: UserPreferences) -> UserPreferences:
    """Set your preferences."""
    set_pivot_language(get_request_user(request).pk, body.pivot_language)
    return body


urlpatterns = [
    path("api/sentences/<int:pk>/sense-examples/", list_sense_examples, name="api-sense-examples"),
    path("api/corpora/<int:pk>/sense-translations/", translate_definitions, name="api-sense-translations"),
    path("api/corpora/<int:pk>/lexicon-words/", list_lexicon_words, name="api-lexicon-words"),
    path("api/corpora/<int:pk>/feature-sets/", count_feature_sets, name="api-feature-sets"),
    path("api/preferences/", set_preferences, name="api-preferences"),
]
