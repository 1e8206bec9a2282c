"""Turning a translator's output into tokenized, aligned sentences with quality warnings."""

import unicodedata
from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from corpora.core.document import MAX_SENTENCE_TOKENS, Sentence, Token
from corpora.core.tokenizers import Tokenizer, get_builtin_tokenizer
from corpora.progress import Progress, ignore_progress
from models.alignment.aligner import Aligner
from models.alignment.data import Link, SentencePair
from models.translation import SourceSentence, Translation
from models.translation.quality_checks import (
    UNK_MARKER,
    WARNING_COMMENT_KEY,
    detect_quality_issues,
    estimate_length_ratio,
    has_omitted_clause,
)
from models.translation.unk_replacement import replace_unknown_characters

# The only token of an empty translation. A sentence needs one, and a reviewer can type the translation over it.
PLACEHOLDER_FORM = "…"
# The confidence of the link of a word that a decoder copied, and left unlinked.
COPIED_LINK_CONFIDENCE = 0.95
# The aligner skips an empty pair.
_EMPTY_PAIR: SentencePair = ((), ())


def postprocess_translations(
    sources: Sequence[SourceSentence],
    translations: Sequence[Translation],
    language: str,
    aligner: Aligner,
    progress: Progress = ignore_progress,
    tokenizer: Tokenizer | None = None,
) -> list[tuple[Sentence, list[Link]]]:
    """Return each translation as (sentence, links). `aligner` links those whose `links` are None.

    `tokenizer` defaults to the built-in one of `language`.
    """
    tokenizer = tokenizer or get_builtin_tokenizer(language)
    texts = replace_unknown_characters([translation.text for translation in translations], language)
    targets = [
        _tokenize_translation(translation, text, tokenizer)
        for translation, text in zip(translations, texts, strict=True)
    ]
    pairs = [(source.words, target.forms) for source, target in zip(sources, targets, strict=True)]
    pairs_to_align = [
        pair if translation.links is None else _EMPTY_PAIR
        for pair, translation in zip(pairs, translations, strict=True)
    ]
    alignments = aligner.align(pairs_to_align, progress)
    length_ratio = estimate_length_ratio(pairs)

    results = []
    for pair, target, translation, links in zip(pairs, targets, translations, alignments, strict=True):
        source_words, target_words = pair
        if translation.links is not None:
            links = _link_copied_words(pair, _index_links_by_token(translation.links, target))
        is_truncated = (
            translation.is_truncated
            or len(target.tokens) == MAX_SENTENCE_TOKENS
            or has_omitted_clause(pair, links, length_ratio)
        )
        if UNK_MARKER in translation.text and UNK_MARKER not in target_words:
            # A restored character is a guess that a reviewer should check, so it keeps its warning.
            target_words = [*target_words, UNK_MARKER]
        codes = detect_quality_issues(source_words, target_words, length_ratio, is_truncated)
        sentence = target if target.tokens else Sentence([Token(1, PLACEHOLDER_FORM)])
        results.append((sentence.replace_comment(WARNING_COMMENT_KEY, " ".join(codes)), links))
    return results


def _tokenize_translation(translation: Translation, restored_text: str, tokenizer: Tokenizer) -> Sentence:
    """Return at most MAX_SENTENCE_TOKENS tokens, with contractions split as an import splits them."""
    if translation.links is None:
        tokens = tokenizer.find_written_tokens(restored_text).tokens
    else:
        # A decoder's links index its own words, so its tokenization is kept.
        forms = filter(None, unicodedata.normalize("NFC", translation.text).split(" "))
        tokens = [Token(token_id, form) for token_id, form in enumerate(forms, 1)]
    return tokenizer.expand_contractions(Sentence(tokens[:MAX_SENTENCE_TOKENS]))


def _index_links_by_token(links: Sequence[Link], target: Sentence) -> list[Link]:
    """Convert a decoder's `links`, which count a contraction as one word, to links that count its tokens.

    The source words that are linked to a contraction take its tokens in order: "of the" and "de le".
    """
    bounds = [*target.get_surface_tokens(), len(target.tokens)]
    link_counts: Counter[int] = Counter()
    converted = []
    for link in sorted(links):
        if link.target + 1 < len(bounds):
            index = min(bounds[link.target] + link_counts[link.target], bounds[link.target + 1] - 1)
            link_counts[link.target] += 1
            converted.append(link._replace(target=index))
    return converted


def _link_copied_words(pair: SentencePair, links: list[Link]) -> list[Link]:
    """Return `links`, and one from each unlinked source word to the first unlinked target word with its spelling."""
    source_words, target_words = pair
    linked_sources = {link.source for link in links}
    linked_targets = {link.target for link in links}
    unlinked_indices: dict[str, deque[int]] = defaultdict(deque)
    for index, word in enumerate(source_words):
        if index not in linked_sources:
            unlinked_indices[word].append(index)
    copied_links = [
        Link(unlinked_indices[word].popleft(), index, COPIED_LINK_CONFIDENCE)
        for index, word in enumerate(target_words)
        if index not in linked_targets and unlinked_indices[word]
    ]
    return links + copied_links
