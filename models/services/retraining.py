"""The policy that retrains a language's models after every N validated sentences."""

from django.contrib.auth.models import User

from corpora.models import Corpus, Judgement
from models.models import RetrainingPolicy


def set_retraining_policy(*, language: str, sample: bool, sentence_interval: int, user: User) -> None:
    """Retrain as `user` after every `sentence_interval` sentences that are validated from now on. Zero disables it."""
    values = {
        "retrain_every": sentence_interval,
        "retrain_as": user,
        "last_sentence_count": count_finished_sentences(language, sample),
    }
    RetrainingPolicy.objects.update_or_create(language=language, sample=sample, defaults=values)


def count_finished_sentences(language: str, sample: bool) -> int:
    """Return the number of sentences that someone has finished, in the corpora of `language` that allow training."""
    corpora = Corpus.objects.published().filter(language=language, sample=sample, use_for_training=True)
    judgements = Judgement.objects.filter(is_complete=True, sentence__corpus__in=corpora)
    return judgements.values("sentence").distinct().count()


def claim_due_retraining(language: str, sample: bool) -> RetrainingPolicy | None:
    """Return the language's policy if a retraining is due, which the caller must then start. Otherwise return None.

    Every save calls it, so it makes only one query if automatic retraining is disabled.
    """
    policies = RetrainingPolicy.objects.filter(language=language, sample=sample, retrain_every__gt=0)
    policy = policies.first()
    if policy is None:
        return None
    sentence_count = count_finished_sentences(language, sample)
    # An undo, or the deletion of a corpus, lowers the count.
    policies.filter(last_sentence_count__gt=sentence_count).update(last_sentence_count=sentence_count)
    # Of several concurrent saves, only one changes the row with this conditional UPDATE.
    due_policies = policies.filter(last_sentence_count__lte=sentence_count - policy.retrain_every)
    updated_count = due_policies.update(last_sentence_count=sentence_count)
    return policy if updated_count else None
