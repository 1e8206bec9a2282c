"""The representations of sentences, their annotations and concordance hits. All are read through a `SentenceView`."""

from typing import Any, NamedTuple, get_args

from rest_framework import serializers

from annotate.api.serializers.base import (
    MAX_DATABASE_ID,
    LayerField,
    PageQuerySerializer,
    PageSizeQuerySerializer,
    TextField,
)
from corpora.core.document import Token
from corpora.core.layers import LAYERS, NOTE_LAYERS
from corpora.core.visibility import SentenceView, ValueState
from corpora.models import SentenceRow
from corpora.review.queues import QueueName
from corpora.search.concordance import Hit


class VisibleSentence(NamedTuple):
    """A sentence's row, and what the requesting user may see of its annotations."""

    row: SentenceRow
    view: SentenceView


class SentenceQuerySerializer(PageQuerySerializer):
    """The filters of the list of sentences."""

    queue = serializers.ChoiceField(get_args(QueueName), default="all")
    document = serializers.IntegerField(min_value=0, max_value=MAX_DATABASE_ID, default=0)


class SearchQuerySerializer(PageSizeQuerySerializer):
    """The fields of a `ConcordanceQuery`, and the cursor of `HitPagination`."""

    form = TextField(default="")
    lemma = TextField(default="")
    tag = TextField(default="")
    sense = TextField(default="")
    predicted = TextField(default="")
    status = serializers.ChoiceField(["gold", "open", "challenged"], allow_blank=True, default="")
    layer = LayerField(lambda spec: spec.is_reviewable and not spec.has_source_ids, allow_blank=True, default="")
    left = TextField(default="")
    left_tag = TextField(default="")
    right = TextField(default="")
    right_tag = TextField(default="")
    ignore_case = serializers.BooleanField(default=True)
    ignore_accents = serializers.BooleanField(default=False)
    document = serializers.IntegerField(min_value=0, max_value=MAX_DATABASE_ID, default=0)
    split = TextField(default="")
    dialect = TextField(default="")
    gold = TextField(default="")
    after = serializers.RegexField(r"^[0-9]{1,18}\.-?[0-9]{1,9}$", default="0.-1")


# A page has up to 500 sentences, on whose words DRF's field-by-field serialization would take most of the request's
# time. The classes below therefore build their output in `to_representation`, and declare fields for the schema.


class ItemSerializer(serializers.Serializer):
    """A word's value on a layer. The state "judged" is your answer, not yet gold. `confidence` is a suggestion's."""

    value = serializers.CharField()
    state = serializers.ChoiceField(get_args(ValueState))
    confidence = serializers.FloatField()


class WordSerializer(serializers.Serializer):
    """A word. `items` is keyed by layer, and omits the layers that are empty and not under review."""

    id = serializers.IntegerField()
    form = serializers.CharField()
    items = serializers.DictField(child=ItemSerializer())


def _serialize_word(view: SentenceView, token: Token) -> dict[str, object]:
    """Return the data that `WordSerializer` describes."""
    reviewed_layers = view.annotations.layers
    items = {}
    for layer in LAYERS:
        item = view.get_layer_value(token, layer)
        if item.value or layer in reviewed_layers:
            items[layer] = {"value": item.value, "state": item.state, "confidence": item.confidence}
    return {"id": token.id, "form": token.form, "items": items}


class SentenceSerializer(serializers.Serializer[VisibleSentence]):
    """A sentence. Send `text_version` and `version` back with a judgement of it."""

    id = serializers.IntegerField()
    document = serializers.IntegerField()
    split = serializers.CharField()
    text_version = serializers.IntegerField()
    version = serializers.IntegerField()
    text = serializers.CharField()
    is_gold = serializers.BooleanField()
    words = WordSerializer(many=True)

    def to_representation(self, instance: VisibleSentence) -> dict[str, Any]:
        row, view = instance
        return {
            "id": row.pk,
            "document": row.document_id,
            "split": row.split,
            "text_version": row.text_version,
            "version": row.get_judgement_version(view.viewer.user_id),
            "text": row.content.text,
            "is_gold": view.is_gold,
            "words": [_serialize_word(view, token) for token in view.tokens],
        }


class AnswerSerializer(serializers.Serializer):
    """One user's annotation of a word on a layer. `shown` is the value displayed to them, and `final` a curator's."""

    token = serializers.IntegerField()
    layer = serializers.CharField()
    person = serializers.CharField()
    value = serializers.CharField()
    shown = serializers.CharField()
    final = serializers.BooleanField()


class SentenceAnswersSerializer(serializers.Serializer[VisibleSentence]):
    """The annotations, flags and comments on a sentence."""

    sentence = serializers.IntegerField()
    answers = AnswerSerializer(many=True)

    def to_representation(self, instance: VisibleSentence) -> dict[str, Any]:
        row, view = instance
        usernames = self.context["usernames"]
        layers = (*LAYERS, *NOTE_LAYERS)
        answers = [
            {
                "token": token.id,
                "layer": layer,
                "person": usernames[user_id],
                "value": annotation.value,
                "shown": annotation.displayed_value,
                "final": annotation.is_adjudicated,
            }
            for token in view.tokens
            for layer in layers
            for user_id, annotation in view.get_user_annotations(token, layer)
        ]
        return {"sentence": row.pk, "answers": answers}


class HitSerializer(serializers.Serializer[Hit]):
    """A word that matches a search, with the forms before and after it in its sentence."""

    sentence = serializers.IntegerField()
    word = WordSerializer()
    left = serializers.ListField(child=serializers.CharField())
    right = serializers.ListField(child=serializers.CharField())

    def to_representation(self, instance: Hit) -> dict[str, Any]:
        forms = instance.row.content.forms
        return {
            "sentence": instance.row.pk,
            "word": _serialize_word(instance.view, instance.token),
            "left": forms[: instance.token_index],
            "right": forms[instance.token_index + 1 :],
        }
