"""The options of an import. Their field names are API parameters and are stored in job arguments: do not rename."""

from typing import Literal

from msgspec import Struct

# How a file's annotations are stored: as gold, as suggestions to review, or not at all.
ImportStatus = Literal["gold", "suggested", "raw"]
# What to do with a changed document that the corpus has under the same name. "" replaces it if the texts are similar.
ExistingDocumentAction = Literal["", "replace", "add"]

MAX_CORPUS_NAME_LENGTH = 100
MAX_LICENCE_LENGTH = 200


class ImportOptions(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """How to import a set of files. An empty option is inferred from the files."""

    # The name of the corpus to create or add to.
    corpus: str = ""
    language: str = ""
    status: ImportStatus = "suggested"
    format: str = ""
    # A codec name.
    encoding: str = ""
    split: Literal["", "train", "dev", "test"] = ""
    # The role of each column of a table, from `COLUMN_ROLES`; "" ignores the column.
    columns: list[str] | None = None
    # The tag column that a new corpus reviews.
    column: Literal["", "upos", "xpos"] = ""
    # Maps a tag of the file to a UPOS.
    tag_map: dict[str, str] = {}
    # A `SentenceIdPattern`, which groups sentences into documents by their `sent_id`.
    pattern: str = ""
    existing: ExistingDocumentAction = ""
    # Whether raw text keeps its contractions whole. The corpus then does so for later text too.
    keep_contractions: bool = False
    licence: str = ""
    credit: str = ""

    # Only Orpail sets the next three: the form and the API do not expose them.

    # A regular expression. Only the files whose name contains a match are imported.
    only: str = ""
    # Whether the corpus belongs to the built-in sample.
    sample: bool = False
    # Whether `corpus` was taken from a file's name, because the user gave none.
    is_name_inferred: bool = False
