"""Who may use a language's models and word list: admins, and the members of a corpus in that language.

A model reveals the words, tags and lemmas of every corpus that it was trained on, private ones included.
"""

from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _

from annotate.permissions import get_request_user
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.imports.detection import UNKNOWN_LANGUAGE
from corpora.models import Corpus
from corpora.models.corpus import CorpusQuerySet
from corpora.services.deletion import get_restorable_corpora
from models.models import ModelVersion

# For commands that create a corpus. Pages include templates/models/shared_notice.html.
SHARED_MODEL_NOTE = (
    "This corpus trains the shared models of its language, which serve the members of every corpus in that language. "
    "Its settings page can keep it out of training."
)


class ModelScope(NamedTuple):
    """The key of a set of models and a word list: a language code, and whether they are the built-in sample's."""

    language: str
    sample: bool

    @property
    def language_name(self) -> str:
        return languages.get_language_name(self.language)

    @property
    def query_string(self) -> str:
        """The suffix of the URLs of its pages, which `get_model_scope` reads."""
        return "?sample=1" if self.sample else ""

    def get_visible_corpora(self, user: User) -> CorpusQuerySet:
        return Corpus.objects.visible_to(user).filter(language=self.language, sample=self.sample)

    def get_active_versions(self) -> dict[str, ModelVersion]:
        """Return the active versions by kind."""
        versions = ModelVersion.objects.filter(language=self.language, sample=self.sample, is_active=True)
        return {version.kind: version for version in versions}


def list_model_scopes(user: User) -> list[ModelScope]:
    """Return the scopes of the corpora that `user` can see. For an admin, add those that have only models."""
    keys = set(Corpus.objects.visible_to(user).values_list("language", "sample"))
    if user.is_superuser:
        keys.update(ModelVersion.objects.values_list("language", "sample"))
    scopes = [ModelScope(language, sample) for language, sample in keys]
    return sorted(scopes, key=lambda scope: (scope.sample, scope.language_name))


def get_model_scope(request: HttpRequest, code: str, sample: bool | None = None) -> ModelScope:
    """Return the scope of language `code`, or raise Http404 if the user has no access to it.

    `sample` defaults to the `sample` parameter of the query string.
    """
    if sample is None:
        sample = bool(request.GET.get("sample"))
    scope = ModelScope(code, sample)
    if scope not in list_model_scopes(get_request_user(request)):
        raise Http404
    return scope


def require_model_access(user: User, scope: ModelScope) -> None:
    """Raise PermissionDenied unless `user` may run the models of `scope`, whether or not it has any."""
    if not user.is_superuser and not scope.get_visible_corpora(user).exists():
        message = _("The models of %(language)s serve only admins and the members of a corpus in that language.")
        raise PermissionDenied(message % {"language": scope.language_name})


def check_corpus_language(user: User, scope: ModelScope) -> None:
    """Raise `UserError` if a corpus in `scope` would give `user` access to other people's models.

    Call it wherever a corpus gets its language: import, projection and settings.
    """
    if user.is_superuser or scope.get_visible_corpora(user).exists():
        return
    # Restoring a deleted corpus would give its manager the same access.
    if get_restorable_corpora(user).filter(language=scope.language, sample=scope.sample).exists():
        return
    if _is_scope_in_use(scope):
        message = _(
            "%(language)s has corpora or models on this site, and you are a member of none of its corpora. "
            "Ask an admin to create this corpus, or ask a manager to add you to an existing one."
        )
        raise UserError(message % {"language": scope.language_name})


def _is_scope_in_use(scope: ModelScope) -> bool:
    """Return whether `scope` has models, or corpora that a later model would be trained on."""
    if ModelVersion.objects.filter(language=scope.language, sample=scope.sample).exists():
        return True
    if scope.language == UNKNOWN_LANGUAGE:
        return False
    return Corpus.objects.filter(language=scope.language, sample=scope.sample, is_published=True).exists()
