"""Creating an aligner, aligning a file of sentence pairs, and evaluating the aligner against gold links."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, TypedDict

from django.conf import settings
from django.utils.translation import gettext as _

from corpora.core.document import Sentence
from corpora.core.normalization import fold_case_and_accents
from corpora.exceptions import UserError
from corpora.formats import InputFile, pharaoh
from corpora.models import Corpus
from corpora.models.sentence import SAMPLE_BUCKET_COUNT
from corpora.progress import Progress, ignore_progress
from models.alignment.aligner import Aligner
from models.alignment.counts import AlignmentCounts
from models.alignment.data import SOURCE, TARGET, GoldLinks, Link, SentencePair, read_gold_links, read_sentence_pairs
from models.alignment.metrics import compute_alignment_scores
from models.alignment.names import ENCODER_ALIGNER, STATISTICAL_ALIGNER
from models.common.encoder_store import download_encoders
from models.models import ENCODER_RECIPE
from models.projection.model import extract_sentence_pairs
from models.services.downloads import describe_download
lazy from models.alignment.embedding_similarity import ENCODER, compute_embedding_scores

# More training pairs than this from stored projections cost time and gain little.
MAX_STORED_PAIRS = 8000
# A file does not name its languages. It matches a corpus if, on both sides, more than MIN_FREQUENT_WORD_OVERLAP of its
# FREQUENT_WORD_COUNT most frequent words are among those of LANGUAGE_SAMPLE_SIZE sentences of the corpus.
MIN_FREQUENT_WORD_OVERLAP = 0.25
FREQUENT_WORD_COUNT = 30
LANGUAGE_SAMPLE_SIZE = 200


class AlignmentEvaluation(TypedDict):
    """The output of `orpail evaluate alignment --json`. Scores are percentages, and `pairs` is a count."""

    aer: float
    precision: float
    recall: float
    pairs: int
    aligner: str


def get_default_aligner_name(sample: bool = False) -> str:
    """Return the aligner that goes with the default recipe. The built-in `sample` downloads nothing."""
    return ENCODER_ALIGNER if settings.DEFAULT_RECIPE == ENCODER_RECIPE and not sample else STATISTICAL_ALIGNER


def describe_aligner_download(name: str) -> str:
    """Return `describe_download` for the aligner `name`."""
    return describe_download([ENCODER.model] if name == ENCODER_ALIGNER else [])


def prepare_aligner(name: str, progress: Progress, write_notice: Callable[[str], None], *, is_required: bool) -> str:
    """Download what the aligner `name` needs, and return `name`. The caller has displayed `describe_aligner_download`.

    If that fails and `is_required` is false, give `write_notice` the reason and return the statistical aligner's name.
    """
    if name == STATISTICAL_ALIGNER:
        return name
    try:
        download_encoders([ENCODER.model], progress)
    except UserError as error:
        if is_required:
            raise
        write_notice(_("The statistical aligner is used instead of the encoder. %(error)s") % {"error": error})
        return STATISTICAL_ALIGNER
    return name


def prepare_command_aligner(name: str, progress: Progress, write_notice: Callable[[str], None]) -> str:
    """State the download's size, and call `prepare_aligner`. An empty `name` is the default, which may fall back."""
    resolved_name = name or get_default_aligner_name()
    if notice := describe_aligner_download(resolved_name):
        write_notice(notice)
    return prepare_aligner(resolved_name, progress, write_notice, is_required=bool(name))


def create_aligner(name: str = "", counts: AlignmentCounts | None = None) -> Aligner:
    """Return an aligner that starts from `counts`. `name` is one of ALIGNER_NAMES, or empty for the default."""
    if (name or get_default_aligner_name()) == STATISTICAL_ALIGNER:
        return Aligner(None, counts)
    return Aligner(compute_embedding_scores, counts)


def sample_projected_sentences(corpora: Iterable[Corpus], limit: int = MAX_STORED_PAIRS) -> list[Sentence]:
    """Return at most `limit` sentences, sampled uniformly within each of `corpora`, without reviewers' judgements."""
    sentences: list[Sentence] = []
    for corpus in corpora:
        rows = corpus.sentences.included()
        max_bucket = SAMPLE_BUCKET_COUNT * limit / max(rows.count(), 1)
        sampled_rows = rows.filter(sample_bucket__lte=max_bucket).in_reading_order()
        sentences += sampled_rows.values_list("content", flat=True)[: limit - len(sentences)]
    return sentences


def align_pairs(
    pairs: Sequence[SentencePair],
    *,
    aligner: str = "",
    learn_from: Sequence[Path] = (),
    progress: Progress = ignore_progress,
) -> list[list[Link]]:
    """Return the links of `pairs`, after training on the files `learn_from`.

    With little data, the statistical aligner also trains on stored projections between the same two languages.
    """
    model = create_aligner(aligner)
    training_pairs = [pair for path in learn_from for pair in read_sentence_pairs(path)]
    if not model.embedding_scorer and len(pairs) + len(training_pairs) < MAX_STORED_PAIRS:
        training_pairs += _load_stored_pairs(pairs)
    model.partial_fit(training_pairs, progress)
    return model.align(pairs, progress)


def _load_stored_pairs(pairs: Sequence[SentencePair]) -> list[SentencePair]:
    """Return pairs from the projections in the languages of `pairs`, or else from those in the opposite direction."""
    frequent_words = _find_frequent_words(pairs)
    forward_corpora: list[Corpus] = []
    backward_corpora: list[Corpus] = []
    projections = Corpus.objects.published().filter(source__isnull=False, sample=False, use_for_training=True)
    for corpus in projections.order_by("pk"):
        sentences = sample_projected_sentences([corpus], LANGUAGE_SAMPLE_SIZE)
        corpus_words = _find_frequent_words(extract_sentence_pairs(sentences))
        if _has_same_languages(frequent_words, corpus_words):
            forward_corpora.append(corpus)
        if _has_same_languages(frequent_words, corpus_words[::-1]):
            backward_corpora.append(corpus)
    if forward_pairs := extract_sentence_pairs(sample_projected_sentences(forward_corpora)):
        return forward_pairs
    backward_pairs = extract_sentence_pairs(sample_projected_sentences(backward_corpora))
    return [(target, source) for source, target in backward_pairs]


def _find_frequent_words(pairs: Sequence[SentencePair]) -> list[set[str]]:
    """Return the most frequent words of each side."""
    words_by_side = []
    for side in (SOURCE, TARGET):
        counts = Counter(fold_case_and_accents(word) for pair in pairs for word in pair[side] if word[0].isalpha())
        words_by_side.append({word for word, _count in counts.most_common(FREQUENT_WORD_COUNT)})
    return words_by_side


def _has_same_languages(file_sides: list[set[str]], corpus_sides: list[set[str]]) -> bool:
    return all(
        len(file_words & corpus_words) > MIN_FREQUENT_WORD_OVERLAP * len(file_words)
        for file_words, corpus_words in zip(file_sides, corpus_sides, strict=True)
    )


def evaluate_alignment(
    paths: Sequence[Path], *, aligner: str = "", learn_from: Sequence[Path] = (), progress: Progress = ignore_progress
) -> AlignmentEvaluation:
    """Align the sentence pairs in the files or directories `paths`, and score the links against their gold links."""
    pairs: list[SentencePair] = []
    gold: list[GoldLinks] = []
    for gold_path, pairs_path in _match_gold_files(paths):
        file_pairs = read_sentence_pairs(pairs_path)
        pairs += file_pairs
        gold += read_gold_links(InputFile(gold_path), file_pairs)
    links = align_pairs(pairs, aligner=aligner, learn_from=learn_from, progress=progress)
    scores = compute_alignment_scores(links, gold)
    return AlignmentEvaluation(
        aer=scores["aer"],
        precision=scores["precision"],
        recall=scores["recall"],
        pairs=len(pairs),
        aligner=aligner or get_default_aligner_name(),
    )


def format_alignment_scores(evaluation: AlignmentEvaluation) -> str:
    message = _(
        "AER %(aer).2f, precision %(precision).2f, recall %(recall).2f, on %(pairs)s pairs (%(aligner)s aligner)."
    )
    return message % evaluation


def _match_gold_files(paths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Return each (gold links, sentence pairs). One is enough in `paths` if the other is a sibling with its stem."""
    files: list[Path] = []
    for path in map(Path, paths):
        files += sorted(path.iterdir()) if path.is_dir() else [path]
    gold_files = [file for file in files if _detect_file_kind(file) == "gold"]
    pair_files = [file for file in files if _detect_file_kind(file) == "pairs"]
    if len(gold_files) == len(pair_files) == 1:
        return [(gold_files[0], pair_files[0])]
    pair_files_by_gold_file = {}
    for file in (gold_files + pair_files) or files:
        siblings = [sibling for sibling in sorted(file.parent.iterdir()) if sibling.stem == file.stem]
        files_by_kind = {_detect_file_kind(candidate): candidate for candidate in (*siblings, file)}
        if "gold" not in files_by_kind or "pairs" not in files_by_kind:
            message = _("%(name)s: scoring needs a file of gold links and one of “source ||| target” lines. Name both.")
            raise UserError(message % {"name": file.name})
        pair_files_by_gold_file[files_by_kind["gold"]] = files_by_kind["pairs"]
    return list(pair_files_by_gold_file.items())


def _detect_file_kind(path: Path) -> Literal["pairs", "gold"] | None:
    if path.is_dir():
        return None
    file = InputFile(path)
    if pharaoh.matches_file(file):
        return "pairs"
    if pharaoh.matches_links_file(file):
        return "gold"
    return None
