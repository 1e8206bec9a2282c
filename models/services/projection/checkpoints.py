"""The versions of the aligner that a projection saves as it advances, so that every worker uses the same ones.

A document is projected with a model of the sentences up to the last checkpoint before it, and never with what its
worker happens to have seen.
"""

from corpora.models import Corpus
from models.models import LIGHT_RECIPE, ModelVersion
from models.projection.model import ProjectionModel
from models.services import versions
from models.services.projection.component import ALIGNER
from models.services.projection.training import AlignerTrainer

# In source sentences. Each is about three times the last, so fitting them all costs little more than the last one.
CHECKPOINTS = (300, 1000, 3000, 9000)
# The key in `ModelVersion.metrics` of the number of source sentences that a checkpoint's version covers.
CHECKPOINT_METRIC = "sentences"
# A version that a user trained replaces a checkpoint's if it has at least this share of its sentences.
MIN_TRAINED_SHARE = 0.5


def load_checkpoint(corpus: Corpus, sentence_count: int) -> ProjectionModel | None:
    """Return the saved model of the first `sentence_count` sentences of `corpus`, or None if there is none."""
    for version in ALIGNER.list_corpus_versions(corpus):
        if _serves_checkpoint(version, corpus, sentence_count):
            return ALIGNER.load_model(version)
    return None


def _serves_checkpoint(version: ModelVersion, corpus: Corpus, sentence_count: int) -> bool:
    if CHECKPOINT_METRIC in version.metrics:
        # The projection that saved it is its last source.
        return version.metrics[CHECKPOINT_METRIC] == sentence_count and version.sources[-1].corpus == corpus.pk
    trained_count = sum(source.size for source in version.sources if source.corpus == corpus.pk)
    return version.is_active and trained_count >= MIN_TRAINED_SHARE * sentence_count


def save_checkpoint(corpus: Corpus, sentence_count: int, trainer: AlignerTrainer) -> None:
    """Save and activate the model of `trainer`, whose last source is `corpus`, if `corpus` allows training."""
    if corpus.use_for_training:
        versions.save_version(
            trainer.model.to_data(),
            kind=ALIGNER.name,
            language=corpus.language,
            recipe=LIGHT_RECIPE,
            sample=corpus.sample,
            format_version=ALIGNER.format_version,
            sources=trainer.sources,
            metrics={"from": trainer.model.source_language, CHECKPOINT_METRIC: sentence_count},
            promote_untested=True,
        )
