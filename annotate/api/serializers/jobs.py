"""The representation of a job."""

from rest_framework import serializers

from annotate.models.job import Job, JobState


class JobSerializer(serializers.Serializer[Job]):
    """A job has ended once it has `finished_at`. `report` is then its result or its error message."""

    id = serializers.IntegerField()
    title = serializers.CharField()
    state = serializers.ChoiceField(JobState.values)
    step = serializers.CharField()
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    report = serializers.CharField(source="result")
    link = serializers.CharField(source="result_url")
    corpus = serializers.IntegerField(source="corpus_id", allow_null=True)
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
