"""The JSON that the review screen's page embeds, and from which its JavaScript starts."""

from collections.abc import Sequence

from msgspec import Struct, field

from annotate.review import labels
from annotate.review.payload import ReviewSentence, build_review_sentence
from annotate.review.shortcuts import Command, FeatureShortcut, assign_feature_shortcuts
from corpora.core.layers import LAYERS, NOTE_LAYERS, LayerSpec
from corpora.core.sense_heads import build_head_scores
from corpora.core.tagsets import Tag
from corpora.core.visibility import Viewer
from corpora.models import Role, SentenceRow
from corpora.review.queues import Queue
from corpora.review.text_edits import get_editing_role


class Permissions(Struct):
    """Whether the viewer can annotate, adjudicate, and edit the text."""

    judge: bool
    decide: bool
    edit: bool


class LayerDescription(Struct):
    """The fields of a `LayerSpec` that the browser needs, with `label` translated."""

    name: str
    label: str
    pattern: str
    example: str
    shortcut: str
    is_free_text: bool
    allows_empty: bool
    is_reviewable: bool
    has_span: bool
    has_source_ids: bool
    parent_layer: str


class ScreenSetup(Struct):
    """The corpus's settings, the shortcuts, the labels and the first sentence."""

    corpus_id: int = field(name="corpus")
    # The layers of the pass, and the others that the corpus has under review.
    layers: list[str]
    other_layers: list[str]
    # All the registered layers, in order.
    layer_specs: list[LayerDescription]
    queue: Queue
    permissions: Permissions = field(name="may")
    tags_by_key: dict[str, str] = field(name="tags")
    features: list[FeatureShortcut]
    # See `corpora.core.sense_heads`.
    head_scores: dict[str, dict[str, int]]
    commands_by_key: dict[str, str] = field(name="commands")
    # The display names of layers, states and origins.
    labels: dict[str, str] = field(name="names")
    # The descriptions of `SPECIAL_SENSE_LABELS`.
    senses: dict[str, dict[str, str]]
    sentence: ReviewSentence = field(name="sheet")


def build_screen_setup(
    row: SentenceRow, viewer: Viewer, queue: Queue, layers: list[str], tags: Sequence[Tag], commands: Sequence[Command]
) -> ScreenSetup:
    """Return the set-up of a screen that opens on `row` for a pass of `layers`, with `tags` and `commands`."""
    corpus = row.corpus
    layer_labels = {name: spec.get_label() for name, spec in (LAYERS | NOTE_LAYERS).items()}
    other_labels = labels.STATE_LABELS | labels.ORIGIN_LABELS | labels.SCREEN_LABELS
    return ScreenSetup(
        corpus_id=corpus.pk,
        layers=layers,
        other_layers=[layer for layer in corpus.layers if layer not in layers],
        layer_specs=[_describe_layer(spec) for spec in LAYERS.values()],
        queue=queue,
        permissions=Permissions(
            judge=Role.ANNOTATOR.is_held_by(viewer),
            decide=Role.CURATOR.is_held_by(viewer),
            edit=get_editing_role(corpus).is_held_by(viewer),
        ),
        tags_by_key={tag.key: tag.name for tag in tags if tag.key} if "tag" in layers else {},
        features=assign_feature_shortcuts(corpus),
        head_scores=build_head_scores(corpus.upos_by_tag),
        commands_by_key={command.key: command.name for command in commands if command.key},
        labels=layer_labels | {name: str(label) for name, label in other_labels.items()},
        senses=labels.describe_senses(labels.SPECIAL_SENSE_LABELS, corpus.sample),
        sentence=build_review_sentence(row, viewer),
    )


def _describe_layer(spec: LayerSpec) -> LayerDescription:
    fields = {name: getattr(spec, name) for name in LayerDescription.__struct_fields__}
    fields["label"] = spec.get_label()
    return LayerDescription(**fields)
