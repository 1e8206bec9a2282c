"""Neural translation with CTranslate2: Marian, M2M100, NLLB and T5 models that `model_conversion` has converted."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

lazy import ctranslate2
lazy from langcodes import Language

from corpora.core import languages
from corpora.exceptions import UserError
from corpora.i18n import gettext as _
from corpora.progress import Progress
from models.common import devices
from models.translation import SourceSentence, Translation
from models.translation.detokenization import detokenize_words, split_long_sentence
from models.translation.model_conversion import MODEL_DIRECTORY, ConversionMetadata, read_metadata
from models.translation.quality_checks import REPETITION, TRUNCATED, UNK_MARKER, detect_quality_issues
from models.translation.subwords import TranslationTokenizer, join_subwords

# A longer sentence is split into segments. Models that were trained on single sentences drop clauses from a long
# input, as T5 does from about 80 subwords.
MAX_SEGMENT_SUBWORDS = 72
# The hard limit on a segment's input and output. A translation that reaches it is marked as truncated.
MAX_SEQUENCE_SUBWORDS = 256
# The output is also limited to factor * the longest input + margin, in subwords.
OUTPUT_LENGTH_FACTOR = 3
OUTPUT_LENGTH_MARGIN = 10
# The search that retries a degenerate greedy translation: its beam size, and the n-gram length that must not repeat.
RETRY_BEAM_SIZE = 3
RETRY_NO_REPEAT_NGRAM_SIZE = 4
BATCH_SUBWORDS_BY_DEVICE = {"cpu": 1024, "cuda": 8192}
# The sentences between two progress reports.
PROGRESS_INTERVAL = 256
# CLDR's script codes that NLLB and OPUS-MT spell differently.
SCRIPT_ALIASES = {"Kore": "Hang"}


class Prompt(NamedTuple):
    """How a model is told the languages: by text or tokens before the source, and by its first output tokens."""

    source_prefix: str = ""
    source_tokens: tuple[str, ...] = ()
    target_prefix: tuple[str, ...] = ()


class NeuralTranslator:
    """A `Translator` that runs the converted model in `directory`, on a GPU if one works."""

    def __init__(self, directory: Path, source_language: str, target_language: str) -> None:
        self.tokenizer = TranslationTokenizer(directory)
        self.prompt = select_prompt(read_metadata(directory), self.tokenizer, source_language, target_language)
        self.engine = devices.load_engine(
            ctranslate2.Translator,
            directory / MODEL_DIRECTORY,
            run_probe=lambda engine: engine.translate_batch([[self.tokenizer.eos_token]], max_decoding_length=1),
        )

    def translate(self, sentences: Sequence[SourceSentence], progress: Progress) -> list[Translation]:
        translations: list[Translation] = []
        for start in range(0, len(sentences), PROGRESS_INTERVAL):
            progress(start, len(sentences), _("Translating"))
            batch = sentences[start : start + PROGRESS_INTERVAL]
            segment_lists = [split_long_sentence(sentence.words, self._is_short_enough) for sentence in batch]
            results = iter(self._translate_segments([segment for segments in segment_lists for segment in segments]))
            for segments in segment_lists:
                parts = list(islice(results, len(segments)))
                text = " ".join(part.text for part in parts).strip()
                translations.append(Translation(text, is_truncated=any(part.is_truncated for part in parts)))
        return translations

    def _is_short_enough(self, words: Sequence[str]) -> bool:
        # The character count avoids encoding a short sentence.
        return len(" ".join(words)) < MAX_SEGMENT_SUBWORDS or len(self._encode_words(words)) <= MAX_SEGMENT_SUBWORDS

    def _encode_words(self, words: Sequence[str]) -> list[str]:
        """Return the subwords of the model's input for `words`, with the prompt and the special tokens."""
        text = self.prompt.source_prefix + detokenize_words(words)
        return [*self.prompt.source_tokens, *self.tokenizer.split_text(text), self.tokenizer.eos_token]

    def _translate_segments(self, segments: list[Sequence[str]]) -> list[Translation]:
        """Decode greedily, and retry the few degenerate results with a beam search that forbids repetition."""
        translations = self._decode_segments(segments, beam_size=1)
        failed_indices = [
            index for index, segment in enumerate(segments) if _is_degenerate(segment, translations[index])
        ]
        retries = self._decode_segments(
            [segments[index] for index in failed_indices],
            beam_size=RETRY_BEAM_SIZE,
            no_repeat_ngram_size=RETRY_NO_REPEAT_NGRAM_SIZE,
        )
        for index, translation in zip(failed_indices, retries, strict=True):
            if not _is_degenerate(segments[index], translation):
                translations[index] = translation
        return translations

    def _decode_segments(self, segments: list[Sequence[str]], **search_options: int) -> list[Translation]:
        if not segments:
            return []
        inputs = [self._encode_words(segment) for segment in segments]
        target_prefix = list(self.prompt.target_prefix)
        max_output_length = OUTPUT_LENGTH_FACTOR * max(map(len, inputs)) + OUTPUT_LENGTH_MARGIN
        results = self.engine.translate_batch(
            [subwords[:MAX_SEQUENCE_SUBWORDS] for subwords in inputs],
            target_prefix=[target_prefix] * len(segments) if target_prefix else None,
            max_batch_size=BATCH_SUBWORDS_BY_DEVICE[self.engine.device],
            batch_type="tokens",
            max_decoding_length=min(max_output_length, MAX_SEQUENCE_SUBWORDS),
            return_end_token=True,
            **search_options,
        )
        return [
            self._build_translation(result.hypotheses[0][len(target_prefix) :], len(subwords) > MAX_SEQUENCE_SUBWORDS)
            for subwords, result in zip(inputs, results, strict=True)
        ]

    def _build_translation(self, subwords: list[str], is_input_truncated: bool) -> Translation:
        eos_token = self.tokenizer.eos_token
        unk_token = self.tokenizer.unk_token
        # Skipping all the special tokens would hide the characters that are outside the vocabulary.
        visible = [UNK_MARKER if subword == unk_token else subword for subword in subwords if subword != eos_token]
        text = join_subwords(visible)
        is_output_truncated = subwords[-1:] != [eos_token]
        return Translation(text, is_truncated=is_input_truncated or is_output_truncated)


def _is_degenerate(source_words: Sequence[str], translation: Translation) -> bool:
    codes = detect_quality_issues(source_words, translation.text.split(), is_truncated=translation.is_truncated)
    return TRUNCATED in codes or REPETITION in codes


def select_prompt(
    metadata: ConversionMetadata, tokenizer: TranslationTokenizer, source_language: str, target_language: str
) -> Prompt:
    """Return the prompt for a pair of languages, or raise `UserError` if the model does not support the pair."""
    if metadata.family == "m2m_100":
        prompt = _select_m2m100_prompt(tokenizer, source_language, target_language)
    elif metadata.family == "t5":
        prompt = _select_t5_prompt(metadata, tokenizer, source_language, target_language)
    else:
        prompt = _select_marian_prompt(tokenizer, target_language)
    if prompt is None:
        message = _("%(model)s does not translate from %(source)s to %(target)s.")
        source_name = languages.get_language_name(source_language)
        target_name = languages.get_language_name(target_language)
        raise UserError(message % {"model": metadata.model_name, "source": source_name, "target": target_name})
    return prompt


def _select_m2m100_prompt(tokenizer: TranslationTokenizer, source_language: str, target_language: str) -> Prompt | None:
    """Return the prompt of an M2M100 or NLLB model."""
    source_token = _find_language_token(tokenizer.vocabulary, source_language)
    target_token = _find_language_token(tokenizer.vocabulary, target_language)
    if not source_token or not target_token:
        return None
    return Prompt(source_tokens=(source_token,), target_prefix=(target_token,))


def _select_t5_prompt(
    metadata: ConversionMetadata, tokenizer: TranslationTokenizer, source_language: str, target_language: str
) -> Prompt | None:
    source_code = languages.get_primary_subtag(source_language)
    target_code = languages.get_primary_subtag(target_language)
    if task := metadata.tasks.get(f"translation_{source_code}_to_{target_code}"):
        return Prompt(task["prefix"])
    for code in languages.get_equivalent_codes(target_language):
        if f"<2{code}>" in tokenizer.vocabulary:
            return Prompt(f"<2{code}> ")
    return None


def _select_marian_prompt(tokenizer: TranslationTokenizer, target_language: str) -> Prompt | None:
    equivalent_codes = languages.get_equivalent_codes(target_language)
    is_multilingual = any(token.startswith(">>") and token.endswith("<<") for token in tokenizer.vocabulary)
    if not is_multilingual:
        model_language = tokenizer.target_language or languages.get_primary_subtag(target_language)
        return Prompt() if model_language in equivalent_codes else None
    regional_codes = [target_language.replace("-", "_")] if "-" in target_language else []
    for code in (*regional_codes, *_get_codes_with_script(target_language), *equivalent_codes):
        if f">>{code}<<" in tokenizer.vocabulary:
            return Prompt(source_tokens=(f">>{code}<<",))
    return None


def _find_language_token(vocabulary: set[str], code: str) -> str:
    """Return the token of language `code`, or "". For French it is `__fr__` in M2M100, and `fra_Latn` in NLLB."""
    m2m100_tokens = [f"__{equivalent}__" for equivalent in languages.get_equivalent_codes(code)]
    return next((token for token in (*m2m100_tokens, *_get_codes_with_script(code)) if token in vocabulary), "")


def _get_codes_with_script(code: str) -> list[str]:
    """Return the equivalents of `code` with its script as a suffix, such as `zho_Hans` and `cmn_Hans` for `zh`."""
    script = Language.get(code).maximize().script or ""
    suffix = SCRIPT_ALIASES.get(script, script)
    return [f"{equivalent}_{suffix}" for equivalent in languages.get_equivalent_codes(code)]
