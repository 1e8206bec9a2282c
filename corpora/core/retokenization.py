"""Splitting, merging and respelling the tokens of a sentence, as pure functions.

A token that changes is replaced by tokens with new ids, which need review. `inheritance` decides their values, and
`Sentence.successors` records the replacement, so that spans follow it.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from corpora.core import dependencies
from corpora.core.document import Multiword, Sentence, Token
from corpora.core.inheritance import inherit_values
from corpora.core.misc import replace_misc_value
from corpora.core.remapping import IdMap
from corpora.core.word_diff import Word, match_words, tokenize_like
from corpora.exceptions import UserError
from corpora.i18n import gettext as _

MAX_FORM_LENGTH = 500


class Splice(NamedTuple):
    """The words that replace the tokens at `indices`. If `words` is None, those tokens are kept."""

    indices: Sequence[int]
    words: Sequence[Word] | None = None


def replace_space_after(misc: str, space_after: bool) -> str:
    """Return `misc` with `SpaceAfter=No` removed if `space_after` is true, and added otherwise."""
    return replace_misc_value(misc, "SpaceAfter", "" if space_after else "No")


def find_multiword(sentence: Sentence, index: int) -> Multiword | None:
    """Return the multiword that contains the token at `index`, or None."""
    return next(
        (multiword for multiword in sentence.multiwords if multiword.first <= index + 1 <= multiword.last), None
    )


def update_text_comment(sentence: Sentence, original: Sentence) -> Sentence:
    """Rewrite the `# text` comment of `sentence`, if it has one and its text differs from that of `original`."""
    is_stale = sentence.get_comment("text") and sentence.text != original.text
    return sentence.replace_comment("text", sentence.text) if is_stale else sentence


def record_successors(sentence: Sentence, replacements: dict[int, tuple[int, ...]]) -> Sentence:
    """Add `replacements`, the new ids for each removed token id, to `sentence.successors`, and update the spans."""
    id_map = IdMap(replacements)
    earlier = {token_id: id_map.map_span(ids, token_id) for token_id, ids in sentence.successors.items()}
    tokens = [
        replace(token, span=id_map.map_span(token.span, token.id), expression_lemma="")
        if any(token_id in replacements for token_id in token.span)
        else token
        for token in sentence.tokens
    ]
    return replace(sentence, tokens=tokens, successors=earlier | replacements)


def _find_contractions(typed: Sentence, words: Sequence[Word]) -> dict[int, list[Word]]:
    """Return the parts of each of `words`, which spell `typed`, that is one of its multiwords. Keys are indices."""
    parts_by_extent = {}
    offset = 0
    for unit in typed.get_surface_tokens().values():
        if isinstance(unit, Multiword):
            parts_by_extent[offset, unit.form] = [Word(form, True) for form in typed.forms[unit.first - 1 : unit.last]]
        offset += len("".join(unit.form.split()))
    offsets = accumulate((len("".join(word.form.split())) for word in words), initial=0)
    extents = zip(offsets, (word.form for word in words), strict=False)
    return {index: parts_by_extent[extent] for index, extent in enumerate(extents) if extent in parts_by_extent}


def _expand_contractions(
    indices: Sequence[int], words: Sequence[Word], contractions: dict[int, list[Word]], preceding_count: int
) -> tuple[list[Word], list[Multiword]]:
    """Return the `words` at `indices` with `contractions` split, and their multiwords. They follow so many tokens."""
    expanded: list[Word] = []
    multiwords = []
    for index in indices:
        word = words[index]
        first = preceding_count + len(expanded) + 1
        expanded += contractions.get(index, [word])
        if index in contractions:
            misc = replace_space_after("", word.space_after)
            multiwords.append(Multiword(first, preceding_count + len(expanded), word.form, misc))
    return expanded, multiwords


class Retokenizer(Struct):
    """The edits of the tokens of `sentence`. Each takes a token's index, from 0, and returns a new sentence."""

    sentence: Sentence
    # The same tokens, with the values that new tokens may inherit: see `get_inheritable_tokens`.
    inheritable_tokens: Sequence[Token]
    # Unused token ids.
    new_ids: Iterator[int]

    def set_form(self, index: int, form: str) -> Sentence:
        """Replace the token at `index` with one that has `form`."""
        token = self.sentence.tokens[index]
        if not form or form == token.form:
            raise UserError(_("Type the new spelling."))
        return self._replace_range(index, index + 1, [Word(form, token.space_after)])

    def split_token(self, index: int, forms: Sequence[str]) -> Sentence:
        """Split the token at `index` into `forms`, which must have the same characters apart from spaces."""
        token = self.sentence.tokens[index]
        if len(forms) < 2 or "".join(forms) != "".join(token.form.split()):
            raise UserError(
                _("Put a space where “%(form)s” splits, and change no letter. To change letters, make it a multiword.")
                % {"form": token.form}
            )
        # The words of a multiword have no spacing of their own, so they get the default, a space.
        is_in_multiword = find_multiword(self.sentence, index) is not None
        words = []
        remainder = token.form
        for form in forms[:-1]:
            for character in form:
                remainder = remainder.lstrip().removeprefix(character)
            words.append(Word(form, space_after=remainder[:1].isspace() or is_in_multiword))
        return self._replace_range(index, index + 1, [*words, Word(forms[-1], token.space_after)])

    def make_multiword(self, index: int, forms: Sequence[str]) -> Sentence:
        """Turn the token at `index` into a multiword whose words are `forms`, such as `a` and `lo` for `al`."""
        token = self.sentence.tokens[index]
        if len(forms) < 2:
            raise UserError(_("Type the words that it stands for, with a space between them."))
        if find_multiword(self.sentence, index) or " " in token.form:
            raise UserError(_("“%(form)s” is already part of a multiword, or has a space.") % {"form": token.form})
        multiword = Multiword(index + 1, index + len(forms), token.form, replace_space_after("", token.space_after))
        return self._replace_range(index, index + 1, [Word(form, True) for form in forms], [multiword])

    def merge_tokens(self, index: int) -> Sentence:
        """Merge the token at `index` with the next. In a multiword, merge all its words into its surface form."""
        tokens = self.sentence.tokens
        if multiword := find_multiword(self.sentence, index):
            word = Word(multiword.form, multiword.space_after)
            return self._replace_range(multiword.first - 1, multiword.last, [word])
        if index + 1 == len(tokens):
            raise UserError(_("There is no word after this one."))
        if find_multiword(self.sentence, index + 1):
            raise UserError(_("The next word is part of a multiword. Merge that first."))
        first, second = tokens[index : index + 2]
        separator = " " if first.space_after else ""
        word = Word(first.form + separator + second.form, second.space_after)
        return self._replace_range(index, index + 2, [word])

    def replace_text(self, typed: Sentence) -> Sentence:
        """Replace the text with `typed`. Unchanged tokens keep their ids and annotations, even if they have moved."""
        if not typed.tokens or typed.text == self.sentence.text:
            raise UserError(_("Type the corrected sentence."))
        surface_tokens_by_index = self.sentence.get_surface_tokens()
        surface_tokens = list(surface_tokens_by_index.values())
        # Surface token i consists of the tokens at range(bounds[i], bounds[i + 1]).
        bounds = [*surface_tokens_by_index, len(self.sentence.tokens)]
        old_forms = [token.form for token in surface_tokens]
        new_words = tokenize_like(typed, self.sentence)
        tokens = list(self.sentence.tokens)
        splices = []
        multiwords = []
        new_multiwords = []
        contractions = _find_contractions(typed, new_words)
        token_count = 0
        for old_indices, new_indices in match_words(old_forms, [word.form for word in new_words]):
            indices = [index for old in old_indices for index in range(bounds[old], bounds[old + 1])]
            words = [new_words[index] for index in new_indices]
            is_unchanged = len(old_indices) == len(words) == 1 and old_forms[old_indices[0]] == words[0].form
            if not is_unchanged:
                words, added_multiwords = _expand_contractions(new_indices, new_words, contractions, token_count)
                new_multiwords += added_multiwords
                splices.append(Splice(indices, words))
                token_count += len(words)
                continue
            splices.append(Splice(indices))
            token_count += len(indices)
            kept = surface_tokens[old_indices[0]]
            kept = replace(kept, misc=replace_space_after(kept.misc, words[0].space_after))
            if isinstance(kept, Multiword):
                multiwords.append(kept)
            else:
                tokens[indices[0]] = kept
        respaced = replace(self, sentence=replace(self.sentence, tokens=tokens, multiwords=multiwords))
        sentence = update_text_comment(respaced._apply_splices(splices, new_multiwords), self.sentence)
        # A warning describes the machine translation that has just been corrected.
        return sentence.replace_comment("warning", "")

    def _replace_range(
        self, start: int, stop: int, words: Sequence[Word], new_multiwords: Sequence[Multiword] = ()
    ) -> Sentence:
        splices = [Splice([index]) for index in range(len(self.sentence.tokens))]
        splices[start:stop] = [Splice(range(start, stop), words)]
        return update_text_comment(self._apply_splices(splices, new_multiwords), self.sentence)

    def _apply_splices(self, splices: Sequence[Splice], new_multiwords: Sequence[Multiword] = ()) -> Sentence:
        """Build the sentence from `splices`, which are in the new order. A token that is in no splice is deleted."""
        old_tokens = self.sentence.tokens
        depths = dependencies.get_depths(old_tokens)
        tokens: list[Token] = []
        # By old position, the new positions of that token or of its replacements.
        positions: dict[int, range] = {}
        # By old id, the ids of the replacements of each token that is not kept.
        replacements: dict[int, tuple[int, ...]] = {token.id: () for token in old_tokens}
        for splice in splices:
            if splice.words is None:
                for index in splice.indices:
                    tokens.append(old_tokens[index])
                    positions[index + 1] = range(len(tokens), len(tokens) + 1)
                    del replacements[old_tokens[index].id]
                continue
            new_tokens = self._create_tokens(splice.indices, splice.words, depths)
            for index in splice.indices:
                positions[index + 1] = range(len(tokens) + 1, len(tokens) + len(new_tokens) + 1)
                replacements[old_tokens[index].id] = tuple(token.id for token in new_tokens)
            tokens += new_tokens
        multiwords = self._remap_multiwords(positions, new_multiwords)
        sentence = record_successors(replace(self.sentence, tokens=tokens, multiwords=multiwords), replacements)
        return self._remap_dependencies(sentence, positions)

    def _remap_multiwords(self, positions: dict[int, range], new_multiwords: Sequence[Multiword]) -> list[Multiword]:
        """Return the multiwords at their new `positions`, and `new_multiwords`. One with a single word is dropped."""
        multiwords = [
            replace(multiword, first=positions[multiword.first][0], last=positions[multiword.last][-1])
            for multiword in self.sentence.multiwords
        ]
        multiwords += new_multiwords
        multiwords.sort(key=lambda multiword: multiword.first)
        return [multiword for multiword in multiwords if multiword.last > multiword.first]

    def _remap_dependencies(self, sentence: Sentence, positions: dict[int, range]) -> Sentence:
        """Update the tree of the edited `sentence`. A reference to a replaced token goes to its first replacement."""
        # The empty nodes after a deleted token follow the token before it.
        anchors = {0: 0}
        for position in range(1, len(self.sentence.tokens) + 1):
            anchors[position] = positions[position][-1] if position in positions else anchors[position - 1]
        first_positions = {position: new_positions[0] for position, new_positions in positions.items()}
        sentence = dependencies.remap_positions(sentence, first_positions, anchors)
        return dependencies.repair_tree(sentence, self.sentence)

    def _create_tokens(self, indices: Sequence[int], words: Sequence[Word], depths: dict[int, int]) -> list[Token]:
        """Return a token for each of `words`, which replace the tokens at `indices`. `depths` is keyed by token id.

        The first new token inherits the head, tag and sense. The others depend on it, and inherit only the links.
        """
        if any(len(word.form) > MAX_FORM_LENGTH for word in words):
            raise UserError(_("A word can be %(limit)s characters long at most.") % {"limit": MAX_FORM_LENGTH})
        replaced = [self.inheritable_tokens[index] for index in indices]
        links = tuple(sorted({link for token in replaced for link in token.links}))
        has_tree = bool(replaced and replaced[0].head)
        # This is an old position, which `_remap_dependencies` maps to the first new token.
        head = str(indices[0] + 1) if has_tree else ""
        deprel = "dep" if has_tree else ""
        tokens = [
            Token(next(self.new_ids), word.form, head=head, deprel=deprel, links=links, is_retokenized=True)
            for word in words
        ]
        if replaced:
            main = min(replaced, key=lambda token: (depths[token.id], not token.sense))
            tokens[0] = inherit_values(tokens, replaced, main)
        return [
            replace(token, misc=replace_space_after(token.misc, word.space_after))
            for token, word in zip(tokens, words, strict=True)
        ]
