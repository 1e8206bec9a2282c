"""Permission classes for the viewsets of one corpus. A user who is not a member gets 404, and not 403."""

from typing import Any

from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from corpora.models import Role


class IsCorpusMember(IsAuthenticated):
    """Requires at least `required_role` in the corpus of a `CorpusResourceViewSet`."""

    required_role = Role.READER

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and self.required_role.is_held_by(view.viewer)


class IsCorpusCurator(IsCorpusMember):
    """Allows curators and managers."""

    required_role = Role.CURATOR


class IsCorpusManager(IsCorpusMember):
    """Allows managers."""

    required_role = Role.MANAGER
