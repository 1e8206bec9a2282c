"""The JSON of one sentence on the review screen. It is complete, so that no key press has to wait for the server."""

from typing import cast

from django.contrib.auth.models import User
from django.utils.functional import SimpleLazyObject
from msgspec import Struct, field
from msgspec.structs import replace

from annotate.review import labels
from annotate.review.document_context import DocumentContext, get_document_context
from annotate.review.expression_senses import find_expression_senses
from annotate.review.sense_details import describe_senses_for_viewer
from corpora.core.annotations import COMMENT, FLAG
from corpora.core.document import Sentence, Token, get_comment_key
from corpora.core.layers import LAYERS, NOTE_LAYERS
from corpora.core.layers.notes import DISMISSED_SENSES_LAYER
from corpora.core.sense_calibration import CALIBRATED_UNCERTAINTY_THRESHOLD
from corpora.core.senses import get_synset_ids, split_ids, split_sense
from corpora.core.tagsets import WORDNET_CLASSES
from corpora.core.visibility import LayerValue, SentenceView, ValueState, Viewer, is_sense_overridden
from corpora.lexicons.queries import cache_lexicon_list, get_senses_by_lemma
from corpora.models import Corpus, SentenceRow
from corpora.services.derived_fields import has_model_disagreement
from models.projection.missing_senses import find_likeliest_token
from models.services.personal_view import get_personal_view
from models.services.pos.word_lists import transpose_sentence

# Above this uncertainty a token is marked as doubtful, and the Space key stops on it.
UNCERTAINTY_THRESHOLD = 0.1
# The same for senses and for projected sentences. They are rarely as certain as a tagger is, and a mark on most tokens
# would carry no information.
SENSE_UNCERTAINTY_THRESHOLD = 0.4
# The number of senses from lexicons that are added to a token's suggestions: two pages of digit keys.
MAX_LEXICON_CANDIDATES = 18
CONFIDENCE_DIGITS = 2


class Option(Struct, omit_defaults=True):
    """A candidate value.

    `origin` is "file", "projection", "model", "answer" (on another occurrence), "source", "lexicon", or "person", in
    which case `who` is a username.
    """

    value: str
    origin: str
    confidence: float | None = None
    username: str = field(name="who", default="")


class LayerPayload(Struct, omit_defaults=True):
    """One layer of one token: its displayed value, its state and its candidate values."""

    value: str = ""
    state: ValueState = "empty"
    is_doubtful: bool = field(name="doubtful", default=False)
    # Whether only a curator's decision can change its gold.
    is_settled: bool = field(name="settled", default=False)
    options: list[Option] = []


class SenseInputs(Struct, omit_defaults=True):
    """What the browser needs to project a token's sense again after its links change."""

    # The links and the sense that the projection produced.
    links: str = ""
    projected: str = ""
    # The sense that the model suggests.
    predicted: str = ""
    # Whether `predicted` is displayed in place of `projected`.
    is_overridden: bool = field(name="overridden", default=False)


class TokenPayload(Struct, omit_defaults=True):
    """A token. `cells` has its layers by name, and the viewer's own flag and comment."""

    id: int
    form: str
    # A layer is omitted if it is not under review and has neither a value nor candidates.
    cells: dict[str, LayerPayload]
    # The form of the multiword token that this token is part of.
    multiword: str = ""
    # Other users' flags and comments, as (username, layer, value).
    notes: list[tuple[str, str, str]] = []
    # None unless the sentence is a translation, and None in a control sentence.
    sense_inputs: SenseInputs | None = None


class SourceTokenPayload(Struct, omit_defaults=True):
    """A token of the text that is displayed beside the sentence."""

    id: int
    form: str
    tag: str = ""
    sense: str = ""
    # If no linked token has its sense: the id of the token that most likely should.
    likeliest_id: int | None = field(name="likeliest", default=None)
    # Whether another user has dismissed its sense. The viewer's own dismissals are in `TokenPayload.cells`.
    is_dismissed: bool = field(name="dismissed", default=False)


class ReviewSentence(Struct, omit_defaults=True):
    """A sentence as one user sees it. A write to it must send back `text_version` and `version`."""

    id: int
    corpus_id: int = field(name="corpus")
    text_version: int
    # The version of the viewer's judgement.
    version: int
    document_id: int = field(name="document")
    document_name: str
    text: str
    words: list[TokenPayload]
    # "source" if `source` is the sentence that was translated. "transposition" or "glosses" if it has one token for
    # each of `words`. Otherwise empty.
    source_kind: str
    source: list[SourceTokenPayload]
    translation: str
    # The descriptions of all the senses in the other fields.
    senses: dict[str, labels.SenseDescription]
    warnings: list[str]
    is_excluded: bool = field(name="aside")
    is_superseded: bool = field(name="retired")
    is_blind: bool = field(name="blind")
    context: DocumentContext | None = field(name="surroundings", default=None)


@cache_lexicon_list()
def build_review_sentence(row: SentenceRow, viewer: Viewer, *, with_context: bool = True) -> ReviewSentence:
    """Return `row` as `viewer` sees it. `with_context=False` saves the queries that count its document."""
    corpus = row.corpus
    view = get_personal_view(row, viewer)
    # Most payloads contain no username, so the query runs on first use.
    usernames = cast(dict[int, str], SimpleLazyObject(lambda: _load_usernames(row)))
    words = [_build_token_payload(view, token, usernames) for token in view.tokens]
    for multiword in row.content.multiwords:
        for word in words[multiword.first - 1 : multiword.last]:
            word.multiword = multiword.form
    source_kind, source = _build_source_side(row, words)
    if "sense" in corpus.layers:
        senses_by_word = _get_lemma_senses(words, corpus)
        displayed_sentence = view.get_displayed_sentence()
        _add_sense_candidates(words, row, senses_by_word, find_expression_senses(displayed_sentence, corpus))
        if source_kind == "source" and not view.is_control:
            _mark_unprojected_senses(source, view, displayed_sentence, senses_by_word)
    sense_values = _list_sense_values(words, source)
    warning_codes = row.content.get_comment("warning").split()
    return ReviewSentence(
        id=row.pk,
        corpus_id=corpus.pk,
        text_version=row.text_version,
        version=row.get_judgement_version(viewer.user_id),
        document_id=row.document_id,
        document_name=row.document.name,
        text=row.content.text,
        words=words,
        source_kind=source_kind,
        source=source,
        translation="" if row.content.source else _get_translation(row.content),
        senses=describe_senses_for_viewer(sense_values, corpus, viewer) if any(sense_values) else {},
        warnings=[str(labels.WARNING_MESSAGES.get(code, code)) for code in warning_codes],
        is_excluded=row.is_excluded,
        is_superseded=row.is_superseded,
        is_blind=row.quorum > 1,
        context=get_document_context(row, viewer) if with_context else None,
    )


def _load_usernames(row: SentenceRow) -> dict[int, str]:
    return dict(User.objects.filter(pk__in=row.judgements_by_user).values_list("pk", "username"))


def _get_translation(sentence: Sentence) -> str:
    """Return the first translation in the comments of `sentence`, such as `# text_en = ...`, or ""."""
    key = next((key for key in map(get_comment_key, sentence.comments) if key.startswith("text_")), None)
    return sentence.get_comment(key) if key else ""


def _list_sense_values(words: list[TokenPayload], source: list[SourceTokenPayload]) -> list[str]:
    values = [source_word.sense for source_word in source]
    for word in words:
        if cell := word.cells.get("sense"):
            values.append(cell.value)
            values += [option.value for option in cell.options]
        if word.sense_inputs and word.sense_inputs.predicted:
            values.append(word.sense_inputs.predicted)
    return values


def _build_token_payload(view: SentenceView, token: Token, usernames: dict[int, str]) -> TokenPayload:
    annotations = view.annotations
    word = TokenPayload(token.id, token.form, {})
    if annotations.sentence.source and not view.is_control:
        projection, prediction = annotations.get_suggestion_pair(token, "sense")
        word.sense_inputs = SenseInputs(
            links=token.get_value("links"),
            projected=token.get_value("sense"),
            predicted=prediction.value if prediction else "",
            is_overridden=bool(projection and prediction and is_sense_overridden(projection, prediction)),
        )
    for layer in LAYERS:
        cell = _build_layer_payload(view, token, layer, usernames)
        if cell.value or cell.options or layer in annotations.layers:
            word.cells[layer] = cell
    for layer in NOTE_LAYERS:
        for user_id, note in view.get_user_annotations(token, layer):
            if user_id == view.viewer.user_id:
                word.cells[layer] = LayerPayload(note.value, "judged")
            elif note.value and (layer == COMMENT or (layer == FLAG and annotations.is_flagged(token))):
                word.notes.append((usernames[user_id], layer, note.value))
    return word


def _build_layer_payload(view: SentenceView, token: Token, layer: str, usernames: dict[int, str]) -> LayerPayload:
    layer_value = view.get_layer_value(token, layer)
    suggestions = view.get_suggestions(token, layer)
    user_annotations = view.get_user_annotations(token, layer)
    options = []
    if any(user_id != view.viewer.user_id for user_id, _annotation in user_annotations):
        options += [Option(item.value, "person", username=usernames[user_id]) for user_id, item in user_annotations]
    for suggestion in suggestions:
        origin = suggestion.origin.partition(":")[0]
        confidence = None if origin == "file" else round(suggestion.confidence, CONFIDENCE_DIGITS)
        options.append(Option(suggestion.value, origin, confidence))
    for suggestion in suggestions:
        for value, probability in suggestion.alternatives:
            options.append(Option(value, "model", round(probability, CONFIDENCE_DIGITS)))
    is_doubtful = _is_doubtful(view, token, layer, layer_value, has_suggestions=bool(suggestions))
    is_settled = layer_value.state == "gold" and (
        view.annotations.quorum > 1 or any(annotation.is_adjudicated for _user_id, annotation in user_annotations)
    )
    return LayerPayload(layer_value.value, layer_value.state, is_doubtful, is_settled, options)


def _is_doubtful(view: SentenceView, token: Token, layer: str, layer_value: LayerValue, has_suggestions: bool) -> bool:
    """Return whether the item is disputed, outdated by an edit, uncertain, or gold that the model disagrees with."""
    if layer_value.state == "disputed" or view.needs_review_after_edit(token, layer, layer_value):
        return True
    annotations = view.annotations
    if layer not in annotations.layers:
        return False
    if layer_value.state == "gold":
        return has_suggestions and has_model_disagreement(annotations, token, layer)
    is_less_certain = layer == "sense" or annotations.sentence.source
    threshold = SENSE_UNCERTAINTY_THRESHOLD if is_less_certain else UNCERTAINTY_THRESHOLD
    if layer == "sense" and token.sense_evidence:
        threshold = CALIBRATED_UNCERTAINTY_THRESHOLD
    return view.get_uncertainty(token, layer, layer_value.state) > threshold


def _get_lemma_senses(words: list[TokenPayload], corpus: Corpus) -> dict[int, list[str]]:
    """Return the synset ids that the lexicons have for the displayed lemma of each of `words`, by token id."""
    lemmas_by_id = {word.id: _get_displayed_value(word, "lemma") or word.form for word in words}
    senses_by_lemma = get_senses_by_lemma(lemmas_by_id.values(), corpus.language, corpus.sample)
    return {token_id: senses_by_lemma[lemma] for token_id, lemma in lemmas_by_id.items()}


def _mark_unprojected_senses(
    source: list[SourceTokenPayload], view: SentenceView, sentence: Sentence, senses_by_word: dict[int, list[str]]
) -> None:
    """Set `likeliest_id` and `is_dismissed` on the words of `source` whose sense is on no token linked to them.

    `sentence` has the values that `view` displays.
    """
    projected_sentence = _remove_model_senses(view, sentence)
    tokens = sentence.tokens + projected_sentence.tokens
    linked_senses = {(link_id, token.sense) for token in tokens for link_id in token.links}
    dismissed_ids = {
        source_id
        for token in view.tokens
        for user_id, note in view.get_user_annotations(token, DISMISSED_SENSES_LAYER.name)
        if user_id != view.viewer.user_id
        for source_id in split_ids(note.value)
    }
    for word, token in zip(source, sentence.source, strict=True):
        word.is_dismissed = word.id in dismissed_ids
        if get_synset_ids(word.sense) and (word.id, word.sense) not in linked_senses:
            listed_ids = [token_id for token_id, senses in senses_by_word.items() if word.sense in senses]
            likeliest_token = find_likeliest_token(projected_sentence, token, listed_ids)
            word.likeliest_id = likeliest_token.id if likeliest_token else None


def _remove_model_senses(view: SentenceView, sentence: Sentence) -> Sentence:
    """Return `sentence` with each sense that the model suggests replaced by the projected one, or removed."""
    tokens = []
    for stored, token in zip(view.tokens, sentence.tokens, strict=True):
        is_suggested = view.get_layer_value(stored, "sense").state == "suggested"
        suggestions = view.get_suggestions(stored, "sense") if is_suggested else []
        projected_value = next((item.value for item in suggestions if item.origin == "projection"), "")
        tokens.append(token.replace_value("sense", projected_value) if is_suggested else token)
    return replace(sentence, tokens=tokens)


def _add_sense_candidates(
    words: list[TokenPayload],
    row: SentenceRow,
    senses_by_word: dict[int, list[str]],
    expression_senses: dict[int, list[str]],
) -> None:
    """Append to the sense options of each of `words` the senses of its lemma and of its linked source tokens.

    The word's `expression_senses` and the senses annotated on the source tokens come first. The others are ranked by
    whether they have the word's part of speech, then by whether both the source lemma and its own have them.
    """
    corpus = row.corpus
    source_tokens_by_id = {token.id: token for token in row.content.source}
    source_lemmas = {_get_lookup_lemma(token) for token in row.content.source}
    senses_by_source_lemma = get_senses_by_lemma(source_lemmas, "en", corpus.sample)
    for word in words:
        link_ids = split_ids(_get_displayed_value(word, "links"))
        linked_tokens = [source_tokens_by_id[link_id] for link_id in link_ids if link_id in source_tokens_by_id]
        own_senses = senses_by_word[word.id]
        source_senses = [sense for token in linked_tokens for sense in senses_by_source_lemma[_get_lookup_lemma(token)]]
        shared_senses = set(own_senses).intersection(source_senses)
        tag = _get_displayed_value(word, "tag")
        word_class = WORDNET_CLASSES.get(corpus.upos_by_tag.get(tag, tag))
        # A synset id ends with its word class.
        ranked_senses = sorted(
            source_senses + own_senses, key=lambda sense: (sense[-1] != word_class, sense not in shared_senses)
        )
        annotated_senses = [token.sense for token in linked_tokens if token.sense and not token.is_name]
        options = word.cells["sense"].options
        options += [Option(value, "lexicon") for value in dict.fromkeys(expression_senses.get(word.id, ()))]
        offered_senses = {split_sense(option.value)[0] for option in options}
        candidates = [sense for sense in dict.fromkeys(annotated_senses + ranked_senses) if sense not in offered_senses]
        for sense in candidates[:MAX_LEXICON_CANDIDATES]:
            options.append(Option(sense, "lexicon" if sense in own_senses else "source"))


def _get_lookup_lemma(token: Token) -> str:
    """Return the string under which a source token is in WordNet. In SemCor, a name's lemma is only its category."""
    return token.form if token.is_name else token.lemma or token.form


def _get_displayed_value(word: TokenPayload, layer: str) -> str:
    return word.cells[layer].value if layer in word.cells else ""


def _build_source_side(row: SentenceRow, words: list[TokenPayload]) -> tuple[str, list[SourceTokenPayload]]:
    """Return `ReviewSentence.source_kind` and `source`.

    Without a source sentence, that is the transposition or the glosses, whichever differs from more of the forms.
    """
    if row.content.source:
        return "source", [
            SourceTokenPayload(token.id, token.form.replace("_", " "), token.upos, "" if token.is_name else token.sense)
            for token in row.content.source
        ]
    forms = [word.form for word in words]
    forms_by_kind = {"transposition": transpose_sentence(row.corpus, row.content) or forms}
    # Glosses that are under review are displayed with their words.
    if "gloss" not in row.corpus.layers:
        forms_by_kind["glosses"] = [_get_displayed_value(word, "gloss") or word.form for word in words]
    kind = max(forms_by_kind, key=lambda kind: _count_differences(forms_by_kind[kind], forms))
    if forms_by_kind[kind] == forms:
        return "", []
    return kind, [SourceTokenPayload(word.id, form) for word, form in zip(words, forms_by_kind[kind], strict=True)]


def _count_differences(first: list[str], second: list[str]) -> int:
    return sum(first_form != second_form for first_form, second_form in zip(first, second, strict=True))
