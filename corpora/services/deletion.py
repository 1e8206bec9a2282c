"""Soft-deleting, restoring and purging a corpus."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from corpora.core.normalization import make_unique_name
from corpora.exceptions import UserError
from corpora.imports.staging import delete_corpus_rows
from corpora.models import Corpus, Role

# Leaves room for a suffix such as " (2)" within the 100 characters of `Corpus.name`.
MAX_BASE_NAME_LENGTH = 90


def delete_corpus(corpus: Corpus) -> None:
    """Hide `corpus` from every page, export and training run, and free its name. No row is deleted."""
    Corpus.objects.filter(pk=corpus.pk, deleted_at=None).update(deleted_at=timezone.now())


def get_restorable_corpora(user: User | AnonymousUser) -> QuerySet[Corpus]:
    """Return the deleted corpora that `user` manages, most recently deleted first."""
    deleted = Corpus.objects.filter(is_published=True).exclude(deleted_at=None).order_by("-deleted_at")
    if user.is_superuser:
        return deleted
    return deleted.filter(memberships__user=user.pk, memberships__role=Role.MANAGER)


@transaction.atomic
def restore_corpus(corpus: Corpus) -> None:
    """Undo `delete_corpus`. If another corpus has taken the name meanwhile, a number is appended."""
    existing_names = set(Corpus.objects.filter(deleted_at=None).exclude(pk=corpus.pk).values_list("name", flat=True))
    if corpus.name in existing_names:
        corpus.name = make_unique_name(corpus.name[:MAX_BASE_NAME_LENGTH], existing_names)
    corpus.deleted_at = None
    corpus.save(update_fields=["name", "deleted_at"])


def purge_corpus(pk: int) -> None:
    """Permanently delete the rows of the corpus `pk`. It must be soft-deleted, and have no change by any user."""
    # One conditional UPDATE settles a race with `restore_corpus`, and makes a partly purged corpus unrestorable.
    purgeable = Corpus.objects.filter(pk=pk, changes=None).exclude(deleted_at=None)
    if not purgeable.update(is_published=False):
        raise UserError(_("Only a deleted corpus that holds no judgements can be erased."))
    delete_corpus_rows(pk)
