"""Documents, sentences and tokens as plain data, which formats read and write and learners take as input.

An empty string is an absent value. In everything that a format reads or writes, a token's `id` is its position, from 1.
In storage, a token keeps its `id` through edits, so the two can differ.

`Sentence` is stored as JSON and exported as JSONL. To rename a field, keep its key with `field(name=...)`.
"""

from typing import Annotated

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from corpora.core.layers import LAYERS, TagColumn
from corpora.core.misc import get_misc_value
from corpora.core.sense_evidence import SenseEvidence

MAX_SENTENCE_TOKENS = 2000

# An integer that every supported database accepts as a primary key.
DatabaseId = Annotated[int, Meta(ge=0, le=2**62)]


class Token(Struct, omit_defaults=True, gc=False):
    """One syntactic word. The first ten fields are CoNLL-U's columns."""

    id: int
    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    # `head` and `deps` reference positions, not ids, exactly as CoNLL-U writes them.
    head: str = ""
    deprel: str = ""
    deps: str = ""
    # The MISC column as it was read, or another format's extra attributes in that notation. If an item duplicates one
    # of the fields below, the field is authoritative, and a writer changes the item only if the two differ.
    misc: str = ""
    gloss: str = ""
    lang: str = ""
    # A sense label: see `corpora.core.senses`.
    sense: str = ""
    # The ids of the other tokens that the sense covers.
    span: tuple[int, ...] = ()
    # The file's WordNet sense keys or BabelNet ids, joined by ";". They are unresolved if `sense` is empty.
    sense_keys: str = field(name="keys", default="")
    # The ids of the aligned tokens in `Sentence.source`.
    links: tuple[int, ...] = ()
    # By layer, the confidence of a projected or imported value. A layer that is listed here is a suggestion, not gold.
    confidence: dict[str, float] | None = None
    # Whether an edit created this token, which therefore needs review.
    is_retokenized: bool = field(name="edited", default=False)
    # The lemma of the expression that consists of this token and the tokens of `span`.
    expression_lemma: str = ""
    # What the confidence of a projected sense was computed from. It is stored, but never exported.
    sense_evidence: SenseEvidence | None = field(name="evidence", default=None)

    @property
    def space_after(self) -> bool:
        return "SpaceAfter" not in self.misc or get_misc_value(self.misc, "SpaceAfter") != "No"

    @property
    def is_name(self) -> bool:
        """Whether SemCor marks this token as a proper name, whose `sense` is a category such as "person"."""
        return bool(get_misc_value(self.misc, "pn"))

    def is_tentative(self, layer: str) -> bool:
        """Return whether the value in `layer` is only a suggestion, even in a file imported as gold."""
        return bool(self.confidence and layer in self.confidence)

    def get_value(self, layer: str, tag_column: TagColumn = "upos") -> str:
        """Return the value in `layer`, as the string that is suggested, judged and compared."""
        return LAYERS[layer].get_value(self, tag_column)

    def replace_value(self, layer: str, value: str, tag_column: TagColumn = "upos") -> Token:
        """Return a copy that has `value` in `layer`, or this token if it already has."""
        spec = LAYERS[layer]
        if value == spec.get_value(self, tag_column):
            return self
        return spec.replace_value(self, value, tag_column)


class Multiword(Struct, omit_defaults=True, gc=False):
    """A multiword token: one surface form for the words at positions `first` to `last`, such as `al` for `a lo`."""

    first: int
    last: int
    form: str
    misc: str = ""
    # CoNLL-U's columns 3 to 9, unless they are all empty.
    columns: tuple[str, ...] = ()

    @property
    def space_after(self) -> bool:
        return get_misc_value(self.misc, "SpaceAfter") != "No"


class Sentence(Struct, omit_defaults=True, gc=False):
    """The tokens of one sentence, with the other lines of its CoNLL-U block and the source that it translates."""

    tokens: list[Token]
    # Whole comment lines, including their "#".
    comments: list[str] = []
    multiwords: list[Multiword] = []
    # The ten columns of each of CoNLL-U's empty nodes.
    empty_nodes: list[list[str]] = []
    # A copy of the sentence that this one translates, taken when it was projected or imported.
    source: list[Token] = []
    # For each token id that an edit removed from this sentence, the ids of the tokens that replace it, if any.
    successors: dict[int, tuple[int, ...]] = {}

    @property
    def forms(self) -> list[str]:
        return [token.form for token in self.tokens]

    def get_surface_tokens(self) -> dict[int, Token | Multiword]:
        """Return the tokens with each multiword in place of its words, keyed by the index of the first word."""
        surface_tokens: dict[int, Token | Multiword] = dict(enumerate(self.tokens))
        for multiword in self.multiwords:
            surface_tokens[multiword.first - 1] = multiword
            for index in range(multiword.first, multiword.last):
                surface_tokens.pop(index, None)
        return surface_tokens

    @property
    def text(self) -> str:
        """The surface text, built from the forms and their spacing."""
        surface_tokens = self.get_surface_tokens().values() if self.multiwords else self.tokens
        parts = [token.form + " " if token.space_after else token.form for token in surface_tokens]
        return "".join(parts).rstrip(" ")

    def get_comment(self, key: str) -> str:
        """Return the value of the comment `# key = value`, or "" if there is none."""
        return next((line.partition("=")[2].strip() for line in self.comments if get_comment_key(line) == key), "")

    def replace_comment(self, key: str, value: str) -> Sentence:
        """Return a copy with `# key = value` instead of the comment `key`, or appended. An empty value removes it."""
        keys = [get_comment_key(line) for line in self.comments]
        index = keys.index(key) if key in keys else len(keys)
        new_lines = [f"# {key} = {value}"] if value else []
        return replace(self, comments=self.comments[:index] + new_lines + self.comments[index + 1 :])


class Document(Struct, omit_defaults=True):
    """A named sequence of sentences."""

    name: str
    sentences: list[Sentence]
    # For example, the dialect and the genre.
    metadata: dict[str, str] = {}
    # Set by an export: the stable numbers, from 1, of this document in its corpus and of `sentences[0]` in it.
    number: int | None = None
    first_sentence_number: int | None = None


def get_comment_key(line: str) -> str:
    """Return the key of the comment line `# key = value`."""
    return line[1:].partition("=")[0].strip()


def renumber_tokens(sentence: Sentence) -> Sentence:
    """Return `sentence` with each token's id set to its position, as formats expect."""
    if [token.id for token in sentence.tokens] == list(range(1, len(sentence.tokens) + 1)):
        return sentence
    positions = {token.id: position for position, token in enumerate(sentence.tokens, 1)}
    return replace(sentence, tokens=[remap_token_ids(token, positions) for token in sentence.tokens])


def remap_token_ids(token: Token, new_ids: dict[int, int]) -> Token:
    """Return `token` with its id and its span mapped through `new_ids`.

    An id that is not in `new_ids` is removed from the span, which also clears the expression lemma.
    """
    span = tuple(sorted(new_ids[token_id] for token_id in token.span if token_id in new_ids))
    expression_lemma = token.expression_lemma if len(span) == len(token.span) else ""
    return replace(token, id=new_ids[token.id], span=span, expression_lemma=expression_lemma)
