"""Permission checks for pages, API calls and services.

The `get_*` functions fetch an object and check access in one call. They raise Http404 for a user who is not a member
of the corpus, so that its existence is not revealed, and PermissionDenied for a member whose role is too low.
Access to a language's models is in `annotate.language_scope`.
"""

from collections.abc import Iterable

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotate.models import Job
from corpora.core.visibility import Viewer
from corpora.models import Corpus, Role, SentenceRow
from corpora.models.sentence import load_judgements


def get_request_user(request: HttpRequest) -> User:
    """Return `request.user`, typed as `User`. Raise PermissionDenied if nobody is signed in."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def get_corpus(request: HttpRequest, pk: int, role: Role = Role.READER) -> tuple[Corpus, Viewer]:
    """Return the corpus `pk` and the user's viewer of it, who must have at least `role`."""
    corpus = get_object_or_404(Corpus.objects.published(), pk=pk)
    return corpus, _get_viewer(request, corpus, role)


def get_sentence(request: HttpRequest, pk: int, role: Role = Role.READER) -> tuple[SentenceRow, Viewer]:
    """Return the sentence `pk` with its judgements loaded, and the user's viewer, who must have at least `role`."""
    rows = SentenceRow.objects.filter(document__is_published=True, corpus__deleted_at=None)
    row = get_object_or_404(rows.select_related("corpus", "document").defer("search_terms"), pk=pk)
    viewer = _get_viewer(request, row.corpus, role)
    return load_judgements([row])[0], viewer


def _get_viewer(request: HttpRequest, corpus: Corpus, role: Role) -> Viewer:
    viewer = corpus.get_viewer(get_request_user(request))
    if viewer is None:
        raise Http404
    if not role.is_held_by(viewer):
        raise PermissionDenied
    return viewer


def get_job(request: HttpRequest, pk: int, *, for_retry: bool = False) -> Job:
    """Return the job `pk`, which must be visible to the user.

    A job runs with the permissions of the user who started it. So with `for_retry`, the user must be an admin, or
    else its starter and still a member of its corpus.
    """
    user = get_request_user(request)
    job = get_object_or_404(Job.objects.visible_to(user), pk=pk)
    if for_retry:
        can_retry = job.user == user and (job.corpus is None or has_role(user, job.corpus, Role.READER))
        if not can_retry:
            require_admin_user(user)
    return job


def has_role(user: User, corpus: Corpus, role: Role) -> bool:
    """Return whether `user` has at least `role` in `corpus`. An admin has every role."""
    viewer = corpus.get_viewer(user)
    return viewer is not None and role.is_held_by(viewer)


def require_admin(request: HttpRequest) -> None:
    """Raise PermissionDenied unless `request` comes from an admin."""
    require_admin_user(get_request_user(request))


def require_admin_user(user: User) -> None:
    """Raise PermissionDenied unless `user` is an admin."""
    if not user.is_superuser:
        raise PermissionDenied


def can_import_files(user: User | AnonymousUser) -> bool:
    """Return whether `user` is an admin or manages a corpus. Others may not import: gold trains the shared models."""
    if not isinstance(user, User):
        return False
    return user.is_superuser or user.memberships.filter(role=Role.MANAGER).exists()


def can_edit_word_list(user: User, language_corpora: Iterable[Corpus]) -> bool:
    """Return whether `user` is an admin, or at least an annotator in one of `language_corpora`."""
    return user.is_superuser or any(has_role(user, corpus, Role.ANNOTATOR) for corpus in language_corpora)


def require_word_list_editor(user: User, language_corpora: Iterable[Corpus]) -> None:
    """Raise PermissionDenied unless `can_edit_word_list`."""
    if not can_edit_word_list(user, language_corpora):
        raise PermissionDenied
