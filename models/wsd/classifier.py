"""The sense classifier, which ranks each instance's candidates. `training` builds one, and `archive` stores it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corpora.core.document import Sentence
from models.common.arrays import BoolArray, FloatArray
from models.common.embedding_cache import EmbeddingCache
from models.wsd.array_operations import compute_segment_softmax, count_columns, normalize_l2
from models.wsd.candidates import CandidateBatch
from models.wsd.data import DocumentChunk, Instance
from models.wsd.ensembles import EnsembleWeights, FusedScores
from models.wsd.instance_detection import detect_instances
from models.wsd.inventory import Inventory
from models.wsd.scorers.base import CandidateScores, ScoreName, SenseScorer
from models.wsd.scorers.encoder import EncoderScorer
from models.wsd.scorers.format_1_encoder import Format1EncoderScorer
from models.wsd.vocabulary import Vocabulary
from models.wsd.widening import TranslationIndex

# (synset id, probability) pairs, the most probable first. Some probability is left for a sense that is no candidate.
SenseRanking = list[tuple[str, float]]
MAX_RANKING_LENGTH = 5
# The frequency baseline adds the priors divided by this to the example counts, so that they only break ties.
TIE_BREAK_DIVISOR = 100
ENCODER_SCORER_CLASSES = (EncoderScorer, Format1EncoderScorer)


class SenseAssessment(NamedTuple):
    """The classifier's output for one instance."""

    ranking: SenseRanking
    # The total probability of `Instance.hint_senses`, before `Instance.hint_odds` is applied.
    hint_probability: float = 0.0
    # From 0 to 1, the similarity of the word in context to the gloss of a hinted sense. None without the encoder.
    hint_fit: float | None = None


@dataclass
class SenseClassifier:
    """Ranks the candidates of `inventory` by their priors and the scores of `scorers`, combined by `weights`."""

    recipe: str
    vocabulary: Vocabulary
    inventory: Inventory
    scorers: list[SenseScorer]
    weights: EnsembleWeights
    # With an `EncoderScorer` in a language other than English, it adds candidates.
    translations: TranslationIndex | None
    # The `DocumentChunk.document_key` of the training chunks. None for an archive of format version 1.
    document_keys: set[str] | None

    def fill_tags_and_lemmas(self, chunk: DocumentChunk) -> DocumentChunk:
        """Return `chunk` with its missing tags and lemmas guessed."""
        return self.vocabulary.fill_tags_and_lemmas(chunk, self.inventory.wordnet)

    def find_instances(
        self, sentence: Sentence, sentence_index: int, excluded_indices: Collection[int] = ()
    ) -> Iterator[Instance]:
        """Yield the words and expressions of `sentence` that should get a sense, apart from `excluded_indices`."""
        return detect_instances(
            sentence,
            sentence_index,
            self.vocabulary,
            self.inventory,
            excluded_indices,
            include_unknown=self.translations is not None,
        )

    def assess_senses(
        self,
        chunk: DocumentChunk,
        *,
        guess_unknown: bool = False,
        skip_encoder: bool = False,
        cache: EmbeddingCache | None = None,
    ) -> list[SenseAssessment]:
        """Return an assessment for each of `chunk.instances`.

        An unknown word has an empty ranking, unless `guess_unknown` or `translations` finds it candidates. With
        `skip_encoder`, an `encoder` model predicts as a `light` one does, and loads no encoder.
        """
        encoder_weight = 0.0 if skip_encoder else self._get_encoder_weight()
        candidates = self.find_candidates(chunk, guess_unknown, encoder_weight > 0, cache)
        if not candidates.instance_count:
            return [SenseAssessment([]) for _instance in chunk.instances]
        scores = self.score_candidates(candidates, encoder_weight > 0, cache)
        logits, coverages = self._fuse_scores(scores, candidates, encoder_weight)
        probabilities = compute_segment_softmax(logits, candidates.offsets, candidates.segment_ids)
        probabilities *= coverages[candidates.segment_ids]

        is_hinted = self._find_hinted_candidates(candidates)
        hint_probabilities = np.add.reduceat(probabilities * is_hinted, candidates.offsets)
        rankings = self._build_rankings(candidates, _apply_hint_odds(probabilities, is_hinted, candidates))
        hint_fits = [None] * candidates.instance_count
        if ScoreName.WORD_SIMILARITY in scores:
            similarities = np.clip(scores[ScoreName.WORD_SIMILARITY] * is_hinted, 0, 1)
            hint_fits = np.maximum.reduceat(similarities, candidates.offsets).tolist()
        assessments = [SenseAssessment([]) for _instance in chunk.instances]
        for index, probability, fit in zip(
            candidates.instance_indices, hint_probabilities.tolist(), hint_fits, strict=True
        ):
            assessments[index] = SenseAssessment(rankings[index], probability, fit)
        return assessments

    def rank_senses(
        self,
        chunk: DocumentChunk,
        *,
        guess_unknown: bool = False,
        skip_encoder: bool = False,
        cache: EmbeddingCache | None = None,
    ) -> list[SenseRanking]:
        """Return only the rankings of `assess_senses`."""
        assessments = self.assess_senses(chunk, guess_unknown=guess_unknown, skip_encoder=skip_encoder, cache=cache)
        return [assessment.ranking for assessment in assessments]

    def rank_by_frequency(self, chunk: DocumentChunk) -> list[SenseRanking]:
        """Return the most-frequent-sense baseline's ranking for each of `chunk.instances`, guessing unknown words."""
        candidates = self.inventory.get_candidates(self.fill_tags_and_lemmas(chunk), guess_unknown=True)
        if not candidates.instance_count:
            return []
        counts = self.inventory.example_counts[candidates.candidate_indices]
        logits = np.log(counts + candidates.priors / TIE_BREAK_DIVISOR)
        probabilities = compute_segment_softmax(logits, candidates.offsets, candidates.segment_ids)
        return self._build_rankings(candidates, probabilities)

    def find_candidates(
        self, chunk: DocumentChunk, guess_unknown: bool, use_encoder: bool, cache: EmbeddingCache | None
    ) -> CandidateBatch:
        """Return the candidates of the inventory, with those that `translations` and the hints add."""
        chunk = self.fill_tags_and_lemmas(chunk)
        scorer = self.scorers[-1]
        if use_encoder and chunk.instances and self.translations and isinstance(scorer, EncoderScorer):
            word_vectors = scorer.encode_chunk(chunk, cache)
            context_vectors = normalize_l2(word_vectors @ scorer.word_projection)
            candidates = self.inventory.get_candidates(chunk)
            candidates = self.translations.widen_candidates(candidates, self.inventory, context_vectors)
            candidates = candidates._replace(word_vectors=word_vectors)
        else:
            candidates = self.inventory.get_candidates(chunk, guess_unknown=guess_unknown)
        return self._add_hinted_candidates(candidates)

    def score_candidates(
        self, candidates: CandidateBatch, use_encoder: bool, cache: EmbeddingCache | None
    ) -> CandidateScores:
        """Return the scores of the inventory and of each scorer."""
        example_counts = self.inventory.word_example_counts[candidates.word_rows]
        candidate_counts = np.bincount(candidates.segment_ids)
        scores: CandidateScores = {
            ScoreName.PRIOR: np.log(candidates.priors),
            ScoreName.SYNSET_COUNT: np.log1p(self.inventory.synset_counts[candidates.synset_indices]),
            ScoreName.EXAMPLE_COUNT: np.log1p(example_counts[candidates.segment_ids]),
            ScoreName.CANDIDATE_COUNT: np.log(candidate_counts[candidates.segment_ids]),
        }
        for scorer in self.scorers:
            if use_encoder or not isinstance(scorer, ENCODER_SCORER_CLASSES):
                scores |= scorer.score_candidates(candidates, self.inventory, cache)
        return scores

    def _get_encoder_weight(self) -> float:
        scorer = self.scorers[-1]
        return scorer.encoder_weight if isinstance(scorer, ENCODER_SCORER_CLASSES) else 0.0

    def _add_hinted_candidates(self, candidates: CandidateBatch) -> CandidateBatch:
        """Return `candidates` with a prior of at least `weights.hint_prior` on each hinted sense."""
        if not self.weights.hint_prior or not any(instance.hint_senses for instance in candidates.instances):
            return candidates
        indices_by_id = self.inventory.indices_by_synset_id
        hinted_indices = [
            [indices_by_id[synset_id] for synset_id in instance.hint_senses if synset_id in indices_by_id]
            for instance in candidates.chunk.instances
        ]
        hint_priors = self.weights.hint_prior * count_columns(hinted_indices, len(indices_by_id))
        return candidates.replace_priors(candidates.build_prior_matrix(len(indices_by_id)).maximum(hint_priors))

    def _find_hinted_candidates(self, candidates: CandidateBatch) -> BoolArray:
        pairs = candidates.pair_candidates(self.inventory.synset_ids)
        return np.array([synset_id in instance.hint_senses for instance, synset_id in pairs])

    def _fuse_scores(self, scores: CandidateScores, candidates: CandidateBatch, encoder_weight: float) -> FusedScores:
        """Return the fusion of `weights`, interpolated with that of `weights.without_encoder` if there is one."""
        if self.weights.without_encoder is None or encoder_weight == 1:
            return self.weights.combine_scores(scores, candidates, self.inventory)
        light = self.weights.without_encoder.combine_scores(scores, candidates, self.inventory)
        if encoder_weight == 0:
            return light
        full = self.weights.combine_scores(scores, candidates, self.inventory)
        return FusedScores(
            encoder_weight * full.logits + (1 - encoder_weight) * light.logits,
            encoder_weight * full.coverages + (1 - encoder_weight) * light.coverages,
        )

    def _build_rankings(self, candidates: CandidateBatch, probabilities: FloatArray) -> list[SenseRanking]:
        """Return a ranking for each instance of the chunk, which is empty for one that is not in `candidates`."""
        segment_ids = candidates.segment_ids
        # Sort each segment by descending probability. Segments keep their positions, so a position gives the rank.
        order = np.lexsort((-probabilities, segment_ids))
        ranks = np.arange(len(order)) - candidates.offsets[segment_ids]
        selected = order[ranks < MAX_RANKING_LENGTH]

        instance_indices = candidates.instance_indices[segment_ids]
        rankings: list[SenseRanking] = [[] for _instance in candidates.chunk.instances]
        for instance_index, synset_index, probability in zip(
            instance_indices[selected].tolist(),
            candidates.synset_indices[selected].tolist(),
            probabilities[selected].tolist(),
            strict=True,
        ):
            rankings[instance_index].append((self.inventory.synset_ids[synset_index], probability))
        return rankings


def _apply_hint_odds(probabilities: FloatArray, is_hinted: BoolArray, candidates: CandidateBatch) -> FloatArray:
    """Return `probabilities` after the odds of the hinted senses are raised, against all others and no candidate."""
    odds = np.array([instance.hint_odds for instance in candidates.instances])
    increments = probabilities * is_hinted * (odds[candidates.segment_ids] - 1)
    totals = 1 + np.add.reduceat(increments, candidates.offsets)
    return (probabilities + increments) / totals[candidates.segment_ids]
