"""The API call that starts a training."""

from http import HTTPStatus
from typing import Annotated

from msgspec import Meta, Struct
from rest_framework.request import Request

from annotate.api.decorators import endpoint
from annotate.api.serializers.jobs import JobSerializer
from annotate.permissions import get_corpus, get_request_user, require_admin
from annotate.tasks.training import start_training
from corpora.core.document import DatabaseId
from models.services.components import list_pipeline

# The schema lists the components that are registered at start-up. `start_training` validates the value.
ComponentName = Annotated[str, Meta(extra_json_schema={"enum": [component.name for component in list_pipeline()]})]


class TrainingRequest(Struct, forbid_unknown_fields=True):
    """By default it trains on every corpus of the language, and of its close languages.

    A first version with the default recipe is `light`, and a second job then trains the encoder version.
    """

    kind: ComponentName
    language: str
    recipe: str = ""
    corpora: list[DatabaseId] = []
    # Whether this is for the built-in sample, which has models of its own.
    sample: bool = False
    # With too few test items, activate it even with another recipe, other options or less data than the active one.
    promote_untested: bool = False
    # For a tagger, its close languages. For a sense classifier, ["en"] adds English gold, which needs no translation.
    close: list[str] | None = None
    # An option of the sense classifier, which the other components ignore.
    gold_only: bool = False


@endpoint("POST", operation_id="train_model", status=HTTPStatus.ACCEPTED)
def train_model(request: Request, body: TrainingRequest) -> JobSerializer:
    """For admins: train a tagger or a sense classifier, then refresh the suggestions that nobody has judged."""
    require_admin(request)
    corpora = [get_corpus(request, pk)[0] for pk in body.corpora]
    job = start_training(
        user=get_request_user(request),
        language=body.language,
        kind=body.kind,
        sample=body.sample,
        corpora=corpora,
        promote_untested=body.promote_untested,
        recipe=body.recipe,
        close=body.close,
        gold_only=body.gold_only,
    )
    return JobSerializer(job)
