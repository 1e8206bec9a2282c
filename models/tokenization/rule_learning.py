"""Learning changes to the tokenizer rules: clitics, abbreviations, and single words that stay whole or are split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from corpora.core.token_patterns import TokenFinder
from corpora.core.tokenizer_rules import PIECE_SEPARATOR, RuleChanges, TokenizerRules, normalize_form
from models.tokenization.data import WrittenToken

# A clitic, or a word with unusual punctuation, is learned from this many occurrences. One edit is enough.
MIN_EVIDENCE_COUNT = 2
# A listed clitic or abbreviation is dropped if this many occurrences contradict it, and none supports it.
MIN_CONTRADICTION_COUNT = 10
# Limits that keep the patterns fast. The most frequent entries are kept.
MAX_ENTRY_COUNT = 300
MAX_ENTRY_LENGTH = 30
MAX_PIECE_COUNT = 3

_PROCLITIC = re.compile(r"[^\W\d_]{1,8}'")
_ENCLITIC = re.compile(r"['-][^\W\d_]{1,6}")
_ABBREVIATION = re.compile(r"[^\W\d_]{1,8}\.")
_ORDINARY_WORD = re.compile(r"[\w'-]+")
# Characters that have a meaning in an entry, and those that join the words of an expression.
_RESERVED_CHARACTER = re.compile(r"[*?+=_\s]")


class _Evidence:
    """Weighted counts from the reviewed tokens."""

    def __init__(self, sentences: Sequence[Sequence[WrittenToken]]) -> None:
        # Tokens in their own case.
        self.token_counts: Counter[str] = Counter()
        # Words that are followed by a full stop that is a token itself.
        self.before_stop_counts: Counter[str] = Counter()
        # Sequences of tokens with no space between them, in normal form.
        self.sequence_counts: Counter[tuple[str, ...]] = Counter()
        for tokens in sentences:
            for token in tokens:
                self.token_counts[token.form] += token.weight
            for token, following in pairwise(tokens):
                if following.form == ".":
                    self.before_stop_counts[token.form] += min(token.weight, following.weight)
            for sequence in _iter_attached_sequences(tokens):
                forms = tuple(normalize_form(token.form) for token in sequence)
                self.sequence_counts[forms] += min(token.weight for token in sequence)
        # Tokens in normal form.
        self.form_counts: Counter[str] = Counter()
        for form, count in self.token_counts.items():
            self.form_counts[normalize_form(form)] += count


def _iter_attached_sequences(tokens: Sequence[WrittenToken]) -> Iterator[Sequence[WrittenToken]]:
    """Yield each run of 2 to `MAX_PIECE_COUNT` tokens that has no space inside."""
    for start, first in enumerate(tokens):
        if first.space_after:
            continue
        for end in range(start + 2, min(start + MAX_PIECE_COUNT, len(tokens)) + 1):
            yield tokens[start:end]
            if tokens[end - 1].space_after:
                break


def learn_rule_changes(sentences: Sequence[Sequence[WrittenToken]], rules: TokenizerRules) -> RuleChanges:
    """Return the changes that make `rules` agree with the reviewed tokens of `sentences`."""
    evidence = _Evidence(sentences)
    changes = RuleChanges()
    for name, (supporting, contradicting) in _count_affix_evidence(evidence).items():
        entries = getattr(rules, name)
        changes.added[name] = [
            entry
            for entry, count in supporting.most_common(MAX_ENTRY_COUNT)
            if count >= MIN_EVIDENCE_COUNT and count > contradicting[entry] and entry not in entries
        ]
        changes.removed[name] = [
            entry
            for entry in entries
            if contradicting[entry] >= MIN_CONTRADICTION_COUNT
            and not (supporting[entry] or evidence.form_counts[entry])
        ]
    token_finder = TokenFinder(changes.apply_to(rules))
    changes.added["whole_words"] = _find_whole_words(evidence, token_finder)
    changes.added["split_words"] = _find_split_words(evidence, token_finder)
    return changes


def _count_affix_evidence(evidence: _Evidence) -> dict[str, tuple[Counter[str], Counter[str]]]:
    """Return, by list name, the occurrences that support each possible entry and those that contradict it."""
    split_proclitics: Counter[str] = Counter()
    split_enclitics: Counter[str] = Counter()
    for (first, second, *rest), count in evidence.sequence_counts.items():
        if not rest and _PROCLITIC.fullmatch(first) and second[0].isalpha():
            split_proclitics[first] += count
        if not rest and _ENCLITIC.fullmatch(second) and first[-1].isalpha():
            split_enclitics[second] += count

    attached_proclitics: Counter[str] = Counter()
    attached_enclitics: Counter[str] = Counter()
    for form, count in evidence.form_counts.items():
        if form.isalpha():
            continue
        if (match := _PROCLITIC.match(form)) and match.end() < len(form):
            attached_proclitics[match[0]] += count
        if (start := max(form.rfind("'"), form.rfind("-"))) > 0:
            attached_enclitics[form[start:]] += count

    abbreviations = {form[:-1]: count for form, count in evidence.token_counts.items() if _ABBREVIATION.fullmatch(form)}
    return {
        "proclitics": (split_proclitics, attached_proclitics),
        "enclitics": (split_enclitics, attached_enclitics),
        "abbreviations": (Counter(abbreviations), evidence.before_stop_counts),
    }


def _can_be_entry(form: str) -> bool:
    return len(form) <= MAX_ENTRY_LENGTH and any(map(str.isalpha, form)) and not _RESERVED_CHARACTER.search(form)


def _find_whole_words(evidence: _Evidence, token_finder: TokenFinder) -> list[str]:
    """Return the tokens that `token_finder` splits, but that are whole more often than split."""
    split_counts: Counter[str] = Counter()
    for pieces, count in evidence.sequence_counts.items():
        split_counts["".join(pieces)] += count
    whole_words = []
    for form, count in evidence.form_counts.most_common():
        # A final full stop is a matter for the abbreviations.
        if form.isalpha() or form.endswith(".") or count <= split_counts[form] or not _can_be_entry(form):
            continue
        has_evidence = count >= MIN_EVIDENCE_COUNT or _ORDINARY_WORD.fullmatch(form)
        if has_evidence and form[0].isalnum() and len(token_finder.find_tokens(form)) > 1:
            whole_words.append(form)
    return whole_words[:MAX_ENTRY_COUNT]


def _find_split_words(evidence: _Evidence, token_finder: TokenFinder) -> list[str]:
    """Return the entries of the words that `token_finder` keeps whole, but that are split more often than whole."""
    split_words = {}
    for pieces, count in evidence.sequence_counts.most_common():
        form = "".join(pieces)
        is_candidate = count > evidence.form_counts[form] and _can_be_entry(form) and _ORDINARY_WORD.fullmatch(form)
        if is_candidate and form not in split_words and len(token_finder.find_tokens(form)) == 1:
            split_words[form] = PIECE_SEPARATOR.join(pieces)
    return list(split_words.values())[:MAX_ENTRY_COUNT]
