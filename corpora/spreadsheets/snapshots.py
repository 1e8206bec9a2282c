"""The snapshot in each sentence of an exported spreadsheet: its row id, its versions and its exported values.

Comparing a corrected cell with the snapshot shows what its author changed, whatever has been suggested or judged since.
"""

import base64
import zlib
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from corpora.core.document import Sentence, Token, get_comment_key
from corpora.core.layers import LAYERS, TagColumn
from corpora.core.visibility import Viewer
from corpora.formats.conllu_misc import strip_layer_items
from corpora.models import Corpus, SentenceRow

SPREADSHEET_FORMATS = ("csv", "xlsx")
# The key in stored snapshots, beside the layer names, for the columns that a spreadsheet shows but cannot correct.
READ_ONLY_KEY = "other"
# The comment keys in exported files. The id is repeated on each row of a sentence; the snapshot is long, and is not.
_ID_COMMENT_KEY = "orpail"
_SNAPSHOT_COMMENT_KEY = "orpail_stamp"
# Limits on a snapshot that is read from a file: its decompressed size, and an id that the database accepts.
_MAX_SNAPSHOT_BYTES = 2**22
_MAX_SENTENCE_ID = 2**62 - 1


class ExportSnapshot(Struct, array_like=True):
    """The state of one sentence at export. It is encoded as an array, so the order of the fields must not change."""

    sentence_id: int
    text_version: int
    # The exporting user, and the version of their judgement of the sentence.
    user_id: int | None
    judgement_version: int
    # From `get_sentence_values`.
    exported_values: dict[str, list[str]]
    # The layers under review that the export left out, whose empty cells are not values.
    omitted_layers: list[str] = []
    # From `get_unread_cells`. None in a spreadsheet of release 0.1.0.
    unread_cells: dict[str, list[str]] | None = None


def get_sentence_values(sentence: Sentence, corpus: Corpus) -> dict[str, list[str]]:
    """Return each token's value, by layer name or `READ_ONLY_KEY`. A key whose values are all empty is omitted."""
    tag_column: TagColumn = "upos" if corpus.tag_column == "upos" else "xpos"
    values = {}
    for name, layer in LAYERS.items():
        if any(map(layer.build_presence_check(tag_column), sentence.tokens)):
            values[name] = [layer.get_value(token, tag_column) for token in sentence.tokens]
    read_only_values = [_join_read_only_values(token, tag_column) for token in sentence.tokens]
    if any(read_only_values):
        values[READ_ONLY_KEY] = read_only_values
    return values


def _join_read_only_values(token: Token, tag_column: TagColumn) -> str:
    """Concatenate the tag that is not under review, the head and the relation, only to detect a change in them."""
    other_tag = token.xpos if tag_column == "upos" else token.upos
    return other_tag + token.head + token.deprel


def get_unread_cells(sentence: Sentence) -> dict[str, list[str]]:
    """Return, by column, what each token has in the other columns that cannot be corrected. Empty ones are omitted."""
    tokens = sentence.tokens
    cells = {
        "deps": [token.deps for token in tokens],
        "misc": [_remove_layer_values(token.misc) for token in tokens],
        "suggested": [",".join(sorted(token.confidence or ())) for token in tokens],
    }
    return {column: values for column, values in cells.items() if any(values)}


@lru_cache(maxsize=10_000)
def _remove_layer_values(misc: str) -> str:
    """Return the items of `misc` that belong to no layer, and so are not saved with a correction."""
    layer_keys = {layer.misc_key for layer in LAYERS.values() if not layer.token_field}
    items = strip_layer_items(Token(1, "", misc=misc)).misc.split("|")
    return "|".join(item for item in items if item.partition("=")[0] not in layer_keys)


def add_snapshot(sentence: Sentence, row: SentenceRow, viewer: Viewer, omitted_layers: list[str]) -> Sentence:
    """Return `sentence`, the exported content of `row`, with comments that hold its id and its snapshot."""
    snapshot = ExportSnapshot(
        sentence_id=row.pk,
        text_version=row.text_version,
        user_id=viewer.user_id,
        judgement_version=row.get_judgement_version(viewer.user_id),
        exported_values=get_sentence_values(sentence, row.corpus),
        omitted_layers=omitted_layers,
        unread_cells=get_unread_cells(sentence),
    )
    encoded_snapshot = base64.urlsafe_b64encode(zlib.compress(msgspec.msgpack.encode(snapshot))).decode()
    sentence = sentence.replace_comment(_ID_COMMENT_KEY, f"{_get_id_prefix(row.corpus)}{row.pk}")
    return sentence.replace_comment(_SNAPSHOT_COMMENT_KEY, encoded_snapshot)


def read_snapshot(sentence: Sentence) -> ExportSnapshot | None:
    """Return the snapshot in the comments of `sentence`, or None if it is missing or invalid."""
    try:
        compressed = base64.urlsafe_b64decode(sentence.get_comment(_SNAPSHOT_COMMENT_KEY))
        packed = zlib.decompressobj().decompress(compressed, _MAX_SNAPSHOT_BYTES)
        snapshot = msgspec.msgpack.decode(packed, type=ExportSnapshot)
    except ValueError, zlib.error, msgspec.DecodeError:
        return None
    return snapshot if 0 < snapshot.sentence_id <= _MAX_SENTENCE_ID else None


def remove_snapshot(sentence: Sentence) -> Sentence:
    """Return `sentence` without the comments that `add_snapshot` adds."""
    snapshot_keys = (_ID_COMMENT_KEY, _SNAPSHOT_COMMENT_KEY)
    comments = [line for line in sentence.comments if get_comment_key(line) not in snapshot_keys]
    return replace(sentence, comments=comments)


def is_exported_from(sentence: Sentence, corpus: Corpus) -> bool:
    return sentence.get_comment(_ID_COMMENT_KEY).startswith(_get_id_prefix(corpus))


def _get_id_prefix(corpus: Corpus) -> str:
    """Return a prefix that distinguishes `corpus` from one with the same primary key on another site."""
    checksum = zlib.crc32(f"{corpus.pk} {int(corpus.created_at.timestamp())}".encode())
    # The initial letter stops a spreadsheet program from converting the cell to a number.
    return f"c{checksum:08x}-"
