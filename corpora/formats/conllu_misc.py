"""Convert between `Token` and CoNLL-U's MISC column, which holds the token fields that have no column of their own.

Other formats reuse this notation. A layer without a `LayerSpec.token_field` stays in `Token.misc`, and needs no code.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from corpora.core.document import Token
from corpora.core.layers import LAYERS
from corpora.core.misc import escape_misc_value, get_misc_value, unescape_misc_value
from corpora.core.senses import ERROR_LABELS, NEW_SENSE_PREFIX, is_id_list, join_ids, split_ids

_SYNSET_LIST = re.compile(r"[0-9]{8}-[nvars](;[0-9]{8}-[nvars])*")
# One element of `Suggested=tag:0.83,sense`. The confidence is from 0 to 1, and defaults to 1.
_SUGGESTED_LAYER = re.compile(r"(?P<layer>[^:]+)(?::(?P<confidence>0(?:\.[0-9]+)?|1(?:\.0+)?))?")
_CONFIDENCE_DECIMALS = 4
# A gloss under a key that names its language, as in `Gloss[fr]=maison`.
_KEYED_GLOSS = re.compile(r"[\t|](Gloss\[[\w-]+\])=")
# In `Token.misc`, such a key with no value marks where `Token.gloss` is written.
_GLOSS_MARKER = re.compile(r"Gloss\[[\w-]+\]")


class _MiscFields(Struct, frozen=True, kw_only=True, gc=False):
    """The fields of `Token` that are written as MISC items. It is hashable, to be a cache key."""

    gloss: str = ""
    lang: str = ""
    sense: str = ""
    span: tuple[int, ...] = ()
    expression_lemma: str = ""
    sense_keys: str = ""
    links: tuple[int, ...] = ()
    # The items of `Token.confidence`.
    confidence: tuple[tuple[str, float], ...] = ()


_EMPTY_FIELDS = _MiscFields()


def _format_confidence(items: tuple[tuple[str, float], ...]) -> str:
    return ",".join(f"{layer}:{round(float(confidence), _CONFIDENCE_DECIMALS):g}" for layer, confidence in items)


def _format_fields(fields: _MiscFields) -> dict[str, str]:
    """Return the unescaped value of every layer item, "" if it is absent, in output order. The keys are public."""
    sense = fields.sense
    return {
        "Gloss": fields.gloss,
        "Lang": fields.lang,
        "Synset": sense if sense[:1].isdigit() else "",
        "Verdict": sense if sense in ERROR_LABELS else "",
        "NewSense": sense.removeprefix(NEW_SENSE_PREFIX) if sense.startswith(NEW_SENSE_PREFIX) else "",
        "SenseSpan": join_ids(fields.span) if fields.span else "",
        "ExpressionLemma": fields.expression_lemma,
        "SenseKey": fields.sense_keys,
        "SourceLinks": join_ids(fields.links) if fields.links else "",
        "Suggested": _format_confidence(fields.confidence) if fields.confidence else "",
    }


# A fast test for whether MISC may have a layer item.
_LAYER_KEY = re.compile("|".join(_format_fields(_EMPTY_FIELDS)))


def _parse_fields(misc: str) -> _MiscFields:
    """Parse the layer items of `misc`. An invalid value counts as absent, and of repeated keys the first is used."""
    values: dict[str, str] = {}
    for item in misc.split("|"):
        key, _separator, value = item.partition("=")
        values.setdefault(key, unescape_misc_value(value))
    sense = parse_sense_label(values.get("Synset", "")) or parse_sense_label(values.get("Verdict", ""))
    if not sense and values.get("NewSense"):
        sense = parse_sense_label(NEW_SENSE_PREFIX + values["NewSense"])
    return _MiscFields(
        gloss=values.get("Gloss", ""),
        lang=values.get("Lang", ""),
        sense=sense,
        span=_parse_ids(values.get("SenseSpan", "")),
        # In a layer value, "|" starts the span.
        expression_lemma=values.get("ExpressionLemma", "").replace("|", "/"),
        sense_keys=values.get("SenseKey", ""),
        links=_parse_ids(values.get("SourceLinks", "")),
        confidence=_parse_confidence(values.get("Suggested", "")),
    )


def _parse_ids(value: str) -> tuple[int, ...]:
    return tuple(sorted(set(split_ids(value)))) if value and is_id_list(value) else ()


def _parse_confidence(value: str) -> tuple[tuple[str, float], ...]:
    """Return (layer, confidence) for each registered layer in the `value` of a `Suggested` item."""
    if not value:
        return ()
    matches = map(_SUGGESTED_LAYER.fullmatch, value.split(","))
    return tuple(
        (match["layer"], float(match["confidence"] or 1)) for match in matches if match and match["layer"] in LAYERS
    )


def is_synset_list(value: str) -> bool:
    """Return whether `value` is one or more synset ids separated by ";"."""
    return bool(_SYNSET_LIST.fullmatch(value))


def parse_sense_label(value: str) -> str:
    """Return `value` as a sense label, or "" if it is not one. Adjective satellites ("-s") become adjectives."""
    if is_synset_list(value):
        return value.replace("s", "a")
    if value in ERROR_LABELS or value.startswith(NEW_SENSE_PREFIX):
        return value.replace("|", "/")
    return ""


def join_items(items: Iterable[str]) -> str:
    """Join the non-empty `items` into a MISC value."""
    return "|".join(filter(None, items))


def _merge_fields(misc: str, fields: _MiscFields) -> str:
    """Return `misc` updated to hold `fields`. An item whose value is unchanged keeps its position and its text."""
    items = misc.split("|") if misc else []
    new_values = _format_fields(fields)
    if not _LAYER_KEY.search(misc):
        items += [f"{key}={escape_misc_value(value)}" for key, value in new_values.items() if value]
        return "|".join(items)
    old_values = _format_fields(_parse_fields(misc))
    for key, value in new_values.items():
        if value == old_values[key]:
            continue
        # Put the new item at the index of the first with this key, and remove any duplicates.
        prefix = f"{key}="
        item_index = next((index for index, item in enumerate(items) if item.startswith(prefix)), len(items))
        items = [item for item in items if not item.startswith(prefix)]
        if value:
            items.insert(item_index, prefix + escape_misc_value(value))
    return "|".join(items)


def find_gloss_key(text: str) -> str:
    """Return the key, such as "Gloss[fr]", of the glosses in the CoNLL-U `text`, or "" if it is the usual one."""
    match = _KEYED_GLOSS.search(text)
    return match[1] if match and not re.search(r"[\t|]Gloss=", text) else ""


def adopt_keyed_gloss(token: Token, key: str) -> Token:
    """Return `token` with the value of the MISC item `key` as its gloss, which is then written back under `key`."""
    if token.gloss:
        return token
    gloss = unescape_misc_value(get_misc_value(token.misc, key))
    items = token.misc.split("|") if token.misc else []
    keyed_item = f"{key}={escape_misc_value(gloss)}"
    if gloss and keyed_item in items:
        items[items.index(keyed_item)] = key
        return replace(token, gloss=gloss, misc="|".join(items))
    return replace(token, misc="|".join([*items, key]))


def _fill_gloss_marker(misc: str, gloss: str) -> tuple[str, str]:
    """Return `misc` with `gloss` at its gloss marker, and the gloss that is left to write: `gloss` if there is none."""
    items = misc.split("|")
    key = next(filter(_GLOSS_MARKER.fullmatch, items), "")
    if not key:
        return misc, gloss
    if not gloss:
        return "|".join(item for item in items if item != key), ""
    items = [item for item in items if not item.startswith(f"{key}=")]
    items[items.index(key)] = f"{key}={escape_misc_value(gloss)}"
    return "|".join(items), ""


def serialize_misc(token: Token) -> str:
    """Return `token.misc` with the items for the gloss, sense and other layer fields of `token`."""
    return _merge_field_values(
        token.misc,
        token.gloss,
        token.lang,
        token.sense,
        token.span,
        token.expression_lemma,
        token.sense_keys,
        token.links,
        tuple(token.confidence.items()) if token.confidence else (),
    )


@lru_cache(maxsize=10_000)
def _merge_field_values(
    misc: str,
    gloss: str,
    lang: str,
    sense: str,
    span: tuple[int, ...],
    expression_lemma: str,
    sense_keys: str,
    links: tuple[int, ...],
    confidence: tuple[tuple[str, float], ...],
) -> str:
    """Call `_merge_fields`, cached by plain values: a `_MiscFields` for every token makes export 25% slower."""
    if "Gloss[" in misc:
        misc, gloss = _fill_gloss_marker(misc, gloss)
    fields = _MiscFields(
        gloss=gloss,
        lang=lang,
        sense=sense,
        span=span,
        expression_lemma=expression_lemma,
        sense_keys=sense_keys,
        links=links,
        confidence=confidence,
    )
    return _merge_fields(misc, fields)


@lru_cache(maxsize=10_000)
def serialize_sense(label: str) -> str:
    """Return the MISC item for the sense `label`."""
    return _merge_fields("", _MiscFields(sense=label))


@lru_cache(maxsize=10_000)
def _remove_layer_items(misc: str) -> str:
    return _merge_fields(misc, _EMPTY_FIELDS)


# The result depends on `LAYERS`, which changes only in tests.
@lru_cache(maxsize=10_000)
def _split_misc(misc: str) -> tuple[str, _MiscFields]:
    """Return the value for `Token.misc` and the layer fields of the MISC column `misc`."""
    if not _LAYER_KEY.search(misc):
        return misc, _EMPTY_FIELDS
    fields = _parse_fields(misc)
    other_items = _remove_layer_items(misc)
    # Keep the layer items in `Token.misc` if that is the only way to write `misc` back byte for byte.
    is_reproducible = _merge_fields(other_items, fields) == misc
    return other_items if is_reproducible else misc, fields


def parse_token(
    token_id: int,
    form: str,
    lemma: str = "",
    upos: str = "",
    xpos: str = "",
    feats: str = "",
    head: str = "",
    deprel: str = "",
    deps: str = "",
    misc: str = "",
) -> Token:
    """Build a token from CoNLL-U's ten columns, with "" for an empty one. The layer items of `misc` set its fields."""
    misc, fields = _split_misc(misc)
    token = Token(token_id, form, lemma, upos, xpos, feats, head, deprel, deps, misc)
    if fields is not _EMPTY_FIELDS:
        token.gloss = fields.gloss
        token.lang = fields.lang
        token.sense = fields.sense
        token.span = fields.span
        token.expression_lemma = fields.expression_lemma
        token.sense_keys = fields.sense_keys
        token.links = fields.links
        token.confidence = dict(fields.confidence) if fields.confidence else None
    return token


def get_token_columns(token: Token) -> tuple[str, ...]:
    """Return the arguments of `parse_token` from `form` to `misc`. Unlike `token`, they can be a cache key."""
    misc = serialize_misc(token)
    return token.form, token.lemma, token.upos, token.xpos, token.feats, token.head, token.deprel, token.deps, misc


def strip_layer_items(token: Token) -> Token:
    """Return `token` without layer items in `misc`, for formats that write the layer fields elsewhere."""
    if not _LAYER_KEY.search(token.misc):
        return token
    misc, _gloss = _fill_gloss_marker(token.misc, "")
    return replace(token, misc=_remove_layer_items(misc))
