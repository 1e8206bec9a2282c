"""The keyboard shortcuts of the review screen.

A lower-case letter sets a tag. An upper-case letter, typed with Shift, runs a command or else sets a further tag.
"""

from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from msgspec import Struct
from msgspec.structs import replace

from corpora.core.layers import LAYERS, LayerSpec
from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import Tag
from corpora.models import Corpus


class Command(NamedTuple):
    """An action of the review screen, which the JavaScript implements under `name`."""

    name: str
    # In the notation of `static/js/review/keyboard.js`. It is empty for a layer that has no shortcut.
    key: str
    description: str | Promise
    # If set, the command is offered only where this layer is in use.
    required_layer: str = ""

    @property
    def key_label(self) -> str:
        """The key as it is displayed."""
        label = f"⇧{self.key}" if self.key in set(ascii_uppercase) else self.key
        symbols = {"Shift+": "⇧", "Space": str(_("Space")), "Enter": "↵", "Backspace": "⌫", "Delete": "⌦"}
        for name, symbol in symbols.items():
            label = label.replace(name, symbol)
        return label


class FeatureValueShortcut(Struct):
    """A value of a feature, and its key in the feature picker. `key` is empty if the keys have run out."""

    name: str
    key: str


class FeatureShortcut(FeatureValueShortcut):
    """A feature of a corpus's inventory. In the picker, its key is followed by that of one of its `values`."""

    values: list[FeatureValueShortcut]


# The commands that do not come from the layer registry. `list_commands` has them all.
COMMANDS = [
    Command("validate", "Enter", _("Validate the layers under review, and go on")),
    Command("doubt", "Space", _("Next doubtful word")),
    Command("doubt-back", "Shift+Space", _("Previous doubtful word")),
    Command("jump", ",", _("Jump to a word")),
    Command("next-choices", "PageDown", _("Next nine choices")),
    Command("previous-choices", "PageUp", _("Previous nine choices")),
    Command("no-value", "0", _("No sense or no value")),
    Command("skip", "Shift+Enter", _("Next sentence, without validating")),
    Command("back", "Backspace", _("Back to the last sentence")),
    Command("undo", "Ctrl+Z", _("Undo")),
    Command("redo", "Ctrl+Shift+Z", _("Redo")),
    Command("tag", "T", _("Type a tag")),
    Command("comment", "C", _("Comment")),
    Command("flag", "U", _("Not sure")),
    Command("similar", "A", _("Correct the similar words")),
    Command("occurrences", "W", _("Occurrences")),
    Command("edit", "E", _("Split, merge, retype")),
    Command("history", "H", _("History")),
    Command("search", "/", _("Search WordNet"), "sense"),
    Command("details", ".", _("Full definitions"), "sense"),
    Command("translate", "=", _("Translate the definitions"), "sense"),
    Command("bad-translation", "B", _("Bad translation"), "sense"),
    Command("wrong-source", "R", _("Wrong source sense"), "sense"),
    Command("new-sense", "N", _("Missing from WordNet"), "sense"),
    Command("span", "S", _("Span"), "sense"),
    Command("link", "K", _("Links"), "links"),
    Command("unlink", "Delete", _("Unlink"), "links"),
    Command("table", "*", _("Table view")),
    Command("transposition", "<", _("Show the transposition")),
    Command("help", "?", _("Keys, tags and guidelines")),
]
# The descriptions of layer commands that need more than the layer's label.
_LAYER_COMMAND_DESCRIPTIONS = {"lang": _("Other language")}

# The default key and the description of each UPOS tag.
_UPOS_SHORTCUTS = {
    "NOUN": ("n", _("noun")),
    "PROPN": ("m", _("proper noun, name")),
    "VERB": ("v", _("verb")),
    "AUX": ("u", _("auxiliary")),
    "ADJ": ("a", _("adjective")),
    "ADV": ("b", _("adverb")),
    "DET": ("d", _("determiner")),
    "PRON": ("p", _("pronoun")),
    "ADP": ("r", _("preposition or postposition")),
    "CCONJ": ("c", _("coordinating conjunction")),
    "SCONJ": ("s", _("subordinating conjunction")),
    "NUM": ("q", _("numeral, quantity")),
    "PART": ("t", _("particle")),
    "INTJ": ("i", _("interjection")),
    "PUNCT": ("f", _("punctuation, such as a full stop")),
    "SYM": ("y", _("symbol")),
    "X": ("x", _("other")),
}


def list_text_layers() -> list[LayerSpec]:
    """Return the layers that have their own text input, and a command of the same name that focuses it."""
    return [spec for spec in LAYERS.values() if spec.is_free_text and not spec.parent_layer]


def list_commands() -> list[Command]:
    """Return `COMMANDS`, with the commands of the text layers inserted after "tag"."""
    layer_commands = [
        Command(spec.name, spec.shortcut, _LAYER_COMMAND_DESCRIPTIONS.get(spec.name) or capfirst(spec.get_label()))
        for spec in list_text_layers()
    ]
    index = [command.name for command in COMMANDS].index("tag") + 1
    return COMMANDS[:index] + layer_commands + COMMANDS[index:]


def list_tag_keys() -> list[str]:
    """Return the letters that can set a tag: those that no command uses, in lower case first."""
    command_keys = {command.key for command in COMMANDS} | {spec.shortcut for spec in list_text_layers()}
    return [key for key in ascii_lowercase + ascii_uppercase if key not in command_keys]


def assign_tag_shortcuts(corpus: Corpus) -> list[Tag]:
    """Return the tags of `corpus`, each with a `key` until the keys run out. A key set by a manager is kept."""
    tags = _list_corpus_tags(corpus)
    free_keys = [key for key in list_tag_keys() if key not in {tag.key for tag in tags}]
    keys = iter(_assign_keys([(tag.name, tag.description) for tag in tags if not tag.key], free_keys))
    return [tag if tag.key else replace(tag, key=next(keys)) for tag in tags]


def assign_feature_shortcuts(corpus: Corpus) -> list[FeatureShortcut]:
    """Return the feature inventory of `corpus`, with a key for each feature and for each of its values."""
    inventory = corpus.get_feature_inventory()
    feature_keys = _assign_keys([(name, "") for name in inventory], ascii_lowercase + ascii_uppercase)
    shortcuts = []
    for (name, values), key in zip(inventory.items(), feature_keys, strict=True):
        # With Shift, a value's key adds it to the feature's other values, so no value has an upper-case key.
        value_keys = _assign_keys([(value, "") for value in values], ascii_lowercase + digits)
        shortcuts.append(FeatureShortcut(name, key, list(map(FeatureValueShortcut, values, value_keys, strict=True))))
    return shortcuts


def _assign_keys(items: Sequence[tuple[str, str]], available_keys: Sequence[str]) -> list[str]:
    """Return a different one of `available_keys` for each (name, description) of `items`, or "" once they run out."""
    keys = [""] * len(items)
    free_keys = set(available_keys)
    # Each round serves all the items, so that none takes an arbitrary letter that is another item's initial.
    rounds: list[Callable[[str, str], Iterable[str]]] = [
        lambda name, description: name[:1],
        lambda name, description: name + name.upper() + description,
        lambda name, description: available_keys,
    ]
    for get_preferred_keys in rounds:
        for index, texts in enumerate(items):
            if not keys[index]:
                preferred_keys = get_preferred_keys(*map(fold_case_and_accents, texts))
                keys[index] = next((key for key in preferred_keys if key in free_keys), "")
                free_keys.discard(keys[index])
    return keys


def _list_corpus_tags(corpus: Corpus) -> list[Tag]:
    """Return the UPOS tags with their default keys, if `corpus` annotates UPOS, then the other tags of its tagset."""
    own_tags = {tag.name: tag for tag in corpus.tagset}
    if corpus.tag_column != "upos":
        return list(own_tags.values())
    reserved_keys = {tag.key for tag in own_tags.values()}
    upos_tags = []
    for name, (key, description) in _UPOS_SHORTCUTS.items():
        tag = own_tags.pop(name, Tag(name, name))
        default_key = "" if key in reserved_keys else key
        upos_tags.append(replace(tag, key=tag.key or default_key, description=tag.description or str(description)))
    return [*upos_tags, *own_tags.values()]
