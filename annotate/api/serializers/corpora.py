"""The representations of corpora and documents, and of the agreement report."""

from typing import Any

from rest_framework import serializers

from annotate.api.serializers.base import InputSerializer, LayerField
from corpora.models import Corpus, DocumentRow
from corpora.reports.agreement import Agreement
from corpora.reports.progress import ProgressCounts, sum_progress_counts


class CountsSerializer(serializers.Serializer[ProgressCounts]):
    """Review progress: the first two fields count words, and the others count sentences."""

    words = serializers.IntegerField(source="token_count")
    gold_words = serializers.IntegerField(source="gold_token_count")
    sentences = serializers.IntegerField(source="sentence_count")
    complete = serializers.IntegerField(source="complete_count")
    open = serializers.IntegerField(source="open_count")
    flagged = serializers.IntegerField(source="flagged_count")
    disputed = serializers.IntegerField(source="disputed_count")


# The counts depend on the viewer, so the view passes them in the context, as `counts_by_document`.
class CorpusCountsSerializer(CountsSerializer):
    """The review progress of a corpus. For an annotator who works blind, the gold counts are of their own work."""

    def get_attribute(self, instance: Any) -> ProgressCounts:
        return sum_progress_counts(self.context["counts_by_document"].values())


class DocumentCountsSerializer(CountsSerializer):
    """The review progress of a document. For an annotator who works blind, the gold counts are of their own work."""

    def get_attribute(self, instance: Any) -> ProgressCounts:
        return self.context["counts_by_document"].get(instance.pk, ProgressCounts())


class CorpusSerializer(serializers.Serializer[Corpus]):
    """A corpus and its review settings."""

    id = serializers.IntegerField()
    name = serializers.CharField()
    language = serializers.CharField()
    licence = serializers.CharField()
    layers = serializers.ListField(child=serializers.CharField())
    column = serializers.CharField(source="tag_column")
    quorum = serializers.IntegerField()
    sample = serializers.BooleanField()


class CorpusDetailSerializer(CorpusSerializer):
    """A corpus, with your role in it and its review progress."""

    role = serializers.SerializerMethodField()
    counts = CorpusCountsSerializer()
    gloss_language = serializers.CharField(source="get_gloss_language")
    feature_inventory = serializers.DictField(
        source="get_feature_inventory", child=serializers.ListField(child=serializers.CharField())
    )

    def get_role(self, corpus: Corpus) -> str:
        return self.context["viewer"].role


class DocumentSerializer(serializers.Serializer[DocumentRow]):
    """A document and its review progress."""

    id = serializers.IntegerField()
    name = serializers.CharField()
    metadata = serializers.DictField(child=serializers.CharField())
    counts = DocumentCountsSerializer()


class AgreementQuerySerializer(InputSerializer):
    """The query parameters of the agreement report."""

    layer = LayerField(default="tag")


class PairAgreementSerializer(serializers.Serializer):
    """The agreement of the two users whose ids are `first` and `second`."""

    first = serializers.IntegerField()
    second = serializers.IntegerField()
    items = serializers.IntegerField()
    disagreements = serializers.IntegerField()
    observed = serializers.FloatField(allow_null=True)
    kappa = serializers.FloatField(allow_null=True)


class LabelAgreementSerializer(serializers.Serializer):
    """The agreement on one label."""

    label = serializers.CharField()  # type: ignore[assignment]
    items = serializers.IntegerField()
    disagreements = serializers.IntegerField()
    alpha = serializers.FloatField(allow_null=True)


class ConfusionSerializer(serializers.Serializer):
    """The number of items that were given both the label `first` and the label `second`."""

    first = serializers.CharField()
    second = serializers.CharField()
    items = serializers.IntegerField()


class AgreementSerializer(serializers.Serializer[Agreement]):
    """Inter-annotator agreement on one layer. A coefficient is null where it is undefined."""

    items = serializers.IntegerField()
    disagreements = serializers.IntegerField()
    observed = serializers.FloatField(allow_null=True)
    alpha = serializers.FloatField(allow_null=True)
    pairs = PairAgreementSerializer(many=True)
    labels = LabelAgreementSerializer(many=True)
    confusions = ConfusionSerializer(many=True)
