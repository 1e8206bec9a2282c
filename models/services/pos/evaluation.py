"""Evaluating the active tagger on gold files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.utils.translation import gettext as _
from msgspec import Struct, field

from corpora.core.tagsets import map_to_upos
from corpora.exceptions import UserError
from corpora.localization import format_number
from corpora.progress import Progress, ignore_progress
from models.common.metrics import Score
from models.pos.data import hash_forms
from models.pos.tagger import is_correct_tag
from models.services.evaluation import AccuracyEvaluation, get_only_language, read_gold_files, zip_tokens
from models.services.inference import annotate_sentences, list_active_components
from models.services.layers.scoring import score_token_pairs
from models.services.pos.component import TAGGER


class TagCounts(Struct):
    """The number of tokens that have one gold tag, and of those that were tagged correctly."""

    correct_count: int = field(name="correct")
    token_count: int = field(name="words")


class TaggerEvaluation(AccuracyEvaluation):
    """The accuracy of a tagger, overall and by gold UPOS tag, and that of its companions."""

    sentence_count: int = field(name="sentences")
    # The number of evaluated sentences that are in the training data, and so inflate the accuracy.
    trained_sentence_count: int = field(name="sentences_trained_on")
    # Percentages, given the predicted tags. Each is None if the files or the active models lack the layer.
    lemma_accuracy: float | None
    features_accuracy: float | None
    gloss_accuracy: float | None
    # The most frequent tag comes first.
    counts_by_tag: dict[str, TagCounts] = field(name="by_tag")

    def format_summary(self) -> str:
        lines = [super().format_summary()]
        accuracies = {"Lemmas": self.lemma_accuracy, "Features": self.features_accuracy, "Glosses": self.gloss_accuracy}
        lines += [f"{label}: {accuracy:.2f}" for label, accuracy in accuracies.items() if accuracy is not None]
        for tag, counts in self.counts_by_tag.items():
            lines.append(f"  {tag:<6} {Score(counts.correct_count, counts.token_count)}")
        if self.trained_sentence_count:
            trained_count = format_number(self.trained_sentence_count)
            sentence_count = format_number(self.sentence_count)
            lines.append(f"The tagger was trained on {trained_count} of these {sentence_count} sentences.")
        return "\n".join(lines)


def evaluate_tagger(
    paths: Sequence[Path], language: str | None, progress: Progress = ignore_progress
) -> TaggerEvaluation:
    """Score the active tagger on every tagged token of `paths`. Tags are compared as UPOS."""
    version = TAGGER.require_active_version(language or get_only_language(TAGGER.name))
    gold_sentences = read_gold_files(paths, version.language)
    tagger = TAGGER.load_model(version)
    predicted_sentences = annotate_sentences(TAGGER, gold_sentences, version.language, progress=progress)

    token_counts: Counter[str] = Counter()
    correct_counts: Counter[str] = Counter()
    pairs = list(zip_tokens(gold_sentences, predicted_sentences))
    for gold, predicted in pairs:
        if not gold.upos:
            continue
        tag = map_to_upos(gold.upos) or gold.upos
        token_counts[tag] += 1
        correct_counts[tag] += is_correct_tag(predicted.upos, gold.upos)
    if not token_counts:
        raise UserError(_("These files have no tags to score against."))

    layers = [layer for component in list_active_components(TAGGER, version.language) for layer in component.assigns]

    def compute_accuracy(layer: str) -> float | None:
        score = score_token_pairs(pairs, layer)
        return round(score.percent, 2) if score.total and layer in layers else None

    is_trained_on = np.isin([hash_forms(sentence.forms) for sentence in gold_sentences], tagger.train_hashes)
    return TaggerEvaluation.from_score(
        version,
        Score(correct_counts.total(), token_counts.total()),
        sentence_count=len(gold_sentences),
        trained_sentence_count=int(is_trained_on.sum()),
        lemma_accuracy=compute_accuracy("lemma"),
        features_accuracy=compute_accuracy("feats"),
        gloss_accuracy=compute_accuracy("gloss"),
        counts_by_tag={tag: TagCounts(correct_counts[tag], count) for tag, count in token_counts.most_common()},
    )
