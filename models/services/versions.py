"""Saving, reading, activating and deleting model versions. Nothing here depends on the kind of model."""

import tempfile
from collections.abc import Mapping, Sequence
from typing import IO
from uuid import uuid4

import msgspec
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from corpora.exceptions import UserError
from models.common.metrics import Score
from models.models import ModelVersion, PromotionStatus, TrainingSource
from models.services.promotion import PROMOTING_STATUSES, decide_promotion
lazy from models.common import serialization
lazy from models.common.serialization import ModelData


class ReplacedVersionError(UserError):
    """The version that an operation was using is no longer the active one."""


class ModelMetadata(msgspec.Struct):
    """The description of a model that its archive contains, in `version.json`. The JSON keys are stored."""

    kind: str
    language: str
    recipe: str
    sample: bool = False
    sources: list[TrainingSource] = []
    scores: dict[str, Score] = {}
    metrics: dict[str, float | str] = msgspec.field(name="figures", default_factory=dict)
    # The `Component.format_version` of the model's data. The archive as a whole has a format version of its own.
    component_format_version: int = 1

    def build_version(self) -> ModelVersion:
        """Return an unsaved `ModelVersion` with this metadata."""
        return ModelVersion(
            kind=self.kind,
            language=self.language,
            recipe=self.recipe,
            sample=self.sample,
            sources=self.sources,
            scores=self.scores,
            metrics=self.metrics,
        )


def list_versions(kind: str, language: str, sample: bool = False) -> QuerySet[ModelVersion]:
    """Return the versions of one model, newest first."""
    return ModelVersion.objects.filter(kind=kind, language=language, sample=sample)


def get_active_version(kind: str, language: str, sample: bool = False) -> ModelVersion | None:
    return list_versions(kind, language, sample).filter(is_active=True).first()


def check_still_active(version: ModelVersion) -> None:
    """Raise `ReplacedVersionError` if `version` has been deactivated. Call it before storing the version's output."""
    if not ModelVersion.objects.filter(pk=version.pk, is_active=True).exists():
        message = _("%(version)s was replaced by another version, so this work stopped.")
        raise ReplacedVersionError(message % {"version": version})


def save_version(
    data: ModelData,
    *,
    kind: str,
    language: str,
    recipe: str,
    sample: bool = False,
    format_version: int = 1,
    sources: Sequence[TrainingSource] = (),
    scores: Mapping[str, Score] | None = None,
    active_score: Score | None = None,
    metrics: Mapping[str, float | str] | None = None,
    options: Mapping[str, object] | None = None,
    promote_untested: bool = False,
) -> ModelVersion:
    """Store `data` as a new version, and activate it if `decide_promotion` says so.

    `active_score` is the score of the active version on the same items as `scores["test"]`.
    """
    metadata = ModelMetadata(
        kind=kind,
        language=language,
        recipe=recipe,
        sample=sample,
        sources=list(sources),
        scores=dict(scores or {}),
        metrics=dict(metrics or {}),
        component_format_version=format_version,
    )
    version = metadata.build_version()
    version.options = dict(options or {})
    active_version = get_active_version(kind, language, sample)
    if active_version and not is_readable(active_version):
        version.promotion_status = PromotionStatus.REPLACED
    else:
        version.promotion_status = decide_promotion(
            version, active_version, active_score, promote_untested=promote_untested
        )
    with tempfile.TemporaryFile() as file:
        serialization.write_model_archive(file, metadata, data)
        store_archive(version, file)
    if version.promotion_status in PROMOTING_STATUSES:
        activate_version(version)
    return version


def store_archive(version: ModelVersion, file: IO[bytes]) -> None:
    """Copy `file` to the storage as the archive of `version`, and save `version`."""
    # Without a random name, the storage would reuse that of a missing file, which another version may still refer to.
    version.file.save(f"{version.kind}-{version.language}-{uuid4().hex}.npz", File(file))


def has_archive(version: ModelVersion) -> bool:
    return version.file.storage.exists(str(version.file.name))


@transaction.atomic
def activate_version(version: ModelVersion) -> None:
    """Make `version` the active one of its model. Activating an older version is a rollback."""
    if not has_archive(version):
        raise _make_missing_file_error(version)
    all_versions = list_versions(version.kind, version.language, version.sample)
    # Lock the rows in id order, so that concurrent activations run one after the other.
    list(all_versions.select_for_update().order_by("pk").values_list("pk"))
    all_versions.filter(is_active=True).update(is_active=False)
    all_versions.filter(pk=version.pk).update(is_active=True)
    version.is_active = True


def delete_version(version: ModelVersion) -> None:
    """Delete `version` and its archive. Raise `UserError` if it is active."""
    deleted_count, _counts_by_table = ModelVersion.objects.filter(pk=version.pk, is_active=False).delete()
    if not deleted_count:
        message = _("%(version)s is the active version, so it cannot be deleted. Activate another one first.")
        raise UserError(message % {"version": version})
    # Versions that release 0.1.0 stored may share a file.
    if not ModelVersion.objects.filter(file=version.file.name).exists():
        version.file.delete(save=False)


def read_model_data(version: ModelVersion) -> tuple[int, ModelData]:
    """Return the component's format version and the model's data from the archive of `version`."""
    try:
        with version.file.storage.open(str(version.file.name)) as file:
            raw_metadata, data = serialization.read_model_archive(file)
    except FileNotFoundError:
        raise _make_missing_file_error(version) from None
    return raw_metadata.get("component_format_version", 1), data


def is_readable(version: ModelVersion) -> bool:
    """Return whether the file of `version` exists and is a valid archive, even if its model is cached in memory."""
    try:
        read_model_data(version)
    except UserError:
        return False
    return True


def _make_missing_file_error(version: ModelVersion) -> UserError:
    return UserError(_("The file of %(version)s is missing. Train it again.") % {"version": version})
