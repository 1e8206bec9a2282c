"""The API calls that run a language's active models on text that is not stored."""

from typing import Annotated, Self

from django.utils.translation import gettext as _
from msgspec import Meta, Struct
from rest_framework.request import Request

from annotate.api.decorators import endpoint
from annotate.language_scope import ModelScope, require_model_access
from annotate.permissions import get_request_user
from corpora.core import languages
from corpora.core.document import MAX_SENTENCE_TOKENS, Sentence, Token
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.services.tokenizers import load_tokenizer
from models.services.components import AnyComponent
from models.services.inference import annotate_sentences, check_text_length
from models.services.pos.component import TAGGER
from models.services.wsd.component import SENSE_CLASSIFIER

Form = Annotated[str, Meta(pattern=r"\S")]
TokenizedSentence = Annotated[list[Form], Meta(min_length=1, max_length=MAX_SENTENCE_TOKENS)]


class Text(Struct, forbid_unknown_fields=True):
    """Send raw `text`, or `sentences` that are already split into words."""

    language: str
    text: str = ""
    sentences: list[TokenizedSentence] = []
    # Whether to use the models of the built-in sample, rather than those trained on users' corpora.
    sample: bool = False


class AnalysedWord(Struct, omit_defaults=True):
    """`span` holds the ids of the other words that the sense covers. `confidence` is by layer.

    `feats` and `gloss` are omitted if they are empty.
    """

    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    sense: str
    span: tuple[int, ...]
    confidence: dict[str, float] | None
    feats: str = ""
    gloss: str = ""

    @classmethod
    def from_token(cls, token: Token) -> Self:
        return cls(
            token.id,
            token.form,
            token.lemma,
            token.upos,
            token.xpos,
            token.sense,
            token.span,
            token.confidence,
            token.feats,
            token.gloss,
        )


class Analysis(Struct):
    """The words of each sentence."""

    sentences: list[list[AnalysedWord]]


@endpoint("POST", operation_id="tag_text")
def tag_text(request: Request, body: Text) -> Analysis:
    """Each word's tag, lemma, features and gloss, from the active models. For members of a corpus in the language."""
    return _run_component(request, TAGGER, body)


@endpoint("POST", operation_id="disambiguate_text")
def disambiguate_text(request: Request, body: Text) -> Analysis:
    """Each content word's WordNet 3.0 synset, from the active classifier. For members of a corpus in the language."""
    return _run_component(request, SENSE_CLASSIFIER, body)


def _run_component(request: Request, component: AnyComponent, body: Text) -> Analysis:
    language = languages.normalize_language_code(body.language)
    require_model_access(get_request_user(request), ModelScope(language, body.sample))
    sentences = annotate_sentences(component, _parse_sentences(body, language), language, body.sample)
    return Analysis([[AnalysedWord.from_token(token) for token in sentence.tokens] for sentence in sentences])


def _parse_sentences(body: Text, language: str) -> list[Sentence]:
    """Return `body.sentences`, or `body.text` tokenized. Raise `UserError` unless exactly one of them is given."""
    if bool(body.text.strip()) == bool(body.sentences):
        raise UserError(_("Send either text or sentences."))
    if not body.sentences:
        check_text_length(body.text)
        return load_tokenizer(language, body.sample).split_sentences(body.text)
    check_text_length(" ".join(form for forms in body.sentences for form in forms))
    return [
        Sentence([Token(token_id, normalize_text(form)) for token_id, form in enumerate(forms, 1)])
        for forms in body.sentences
    ]
