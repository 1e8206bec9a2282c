"""The file names and the manifest of a gold release, which its export and its import share."""

import msgspec

# The suffix of the file that holds all three splits.
FULL_CORPUS_SUFFIX = "-ud-all.conllu"
CARD_NAME = "README.md"
MANIFEST_NAME = "orpail-release.json"
MANIFEST_VERSION = 1


class ReleaseManifest(msgspec.Struct):
    """The licence and credit of a release, in a form that does not depend on the data card's language."""

    licence: str = ""
    credit: str = ""
    format_version: int = MANIFEST_VERSION


def get_split_file_name(stem: str, split: str) -> str:
    """Return the file name for `split`, in the style of Universal Dependencies. `stem` is LANGUAGE_NAME."""
    return f"{stem}-ud-{split}.conllu"
