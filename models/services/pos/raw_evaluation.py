"""Evaluating the tokenizer, the tagger and its companions from raw text, with the CoNLL 2018 metrics."""

from collections.abc import Sequence
from pathlib import Path

from django.utils.translation import gettext as _
from msgspec import field

from corpora.core.document import Token
from corpora.exceptions import UserError
from corpora.progress import Progress, ignore_progress
from corpora.services.tokenizers import load_tokenizer
from models.common.labelled_data import is_filled
from models.pos.tagger import is_correct_tag
from models.services.evaluation import Evaluation, get_only_language, read_gold_files
from models.services.inference import annotate_sentences, list_active_components
from models.services.layers.scoring import score_values
from models.services.pos.component import TAGGER
from models.tokenization.scoring import align_words, build_raw_text, count_matches

# By layer, its key in `RawTextEvaluation.f1_scores`.
SCORE_NAMES = {"tag": "tags", "lemma": "lemmas", "feats": "features", "gloss": "glosses"}


class RawTextEvaluation(Evaluation):
    """`f1_scores` has percentages for "tokens", "words" and "sentences", and for each layer that could be scored."""

    version_id: int = field(name="version")
    recipe: str
    word_count: int = field(name="words")
    f1_scores: dict[str, float] = field(name="f1")

    def format_summary(self) -> str:
        lines = [f"F1 from raw text, with version {self.version_id} ({self.recipe})"]
        lines += [f"  {name.capitalize():<10} {score:.2f}" for name, score in self.f1_scores.items()]
        return "\n".join(lines)


def evaluate_from_raw_text(
    paths: Sequence[Path], language: str | None, progress: Progress = ignore_progress
) -> RawTextEvaluation:
    """Tokenize and annotate the text of the gold files at `paths`, as one paragraph, and compare it with them."""
    version = TAGGER.require_active_version(language or get_only_language(TAGGER.name))
    gold_sentences = read_gold_files(paths, version.language)
    if not gold_sentences:
        raise UserError(_("These files have no tags to score against."))
    sentences = load_tokenizer(version.language).split_sentences(build_raw_text(gold_sentences))
    predicted_sentences = annotate_sentences(TAGGER, sentences, version.language, progress=progress)

    counts = count_matches(gold_sentences, predicted_sentences)
    f1_scores = {name: match_counts.f1_percent for name, match_counts in counts.items()}
    gold_tokens = [token for sentence in gold_sentences for token in sentence.tokens]
    pairs = align_words(gold_sentences, predicted_sentences)
    for component in list_active_components(TAGGER, version.language):
        layer = component.assigns[0]
        if any(is_filled(token.get_value(layer), layer) for token in gold_tokens):
            scored_count = sum(layer == "feats" or bool(token.get_value(layer)) for token in gold_tokens)
            recall = _count_correct_pairs(pairs, layer) / scored_count
            # Precision is estimated on the same share of the predicted words as the gold has values for.
            f1_scores[SCORE_NAMES.get(layer, layer)] = 200 * recall / (1 + counts["words"].predicted / len(gold_tokens))
    return RawTextEvaluation(
        language=version.language,
        version_id=version.pk,
        recipe=version.recipe,
        word_count=len(gold_tokens),
        f1_scores={name: round(score, 2) for name, score in f1_scores.items()},
    )


def _count_correct_pairs(pairs: Sequence[tuple[Token, Token]], layer: str) -> int:
    """Return the number of (gold, predicted) `pairs` that agree in `layer`."""
    if layer == "tag":
        return sum(bool(gold.upos) and is_correct_tag(predicted.upos, gold.upos) for gold, predicted in pairs)
    return score_values(((gold.get_value(layer), other.get_value(layer)) for gold, other in pairs), layer).correct
