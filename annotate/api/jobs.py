"""The viewset that lists, cancels and retries jobs."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotate import jobs
from annotate.api.serializers.base import PageQuerySerializer
from annotate.api.serializers.jobs import JobSerializer
from annotate.api.viewsets import ResourceViewSet
from annotate.models import Job
from annotate.permissions import get_job


class JobViewSet(ResourceViewSet):
    """`/api/jobs/`"""

    serializer_class = JobSerializer

    @extend_schema(operation_id="list_jobs", parameters=[PageQuerySerializer])
    def list(self, request: Request) -> Response:
        """List your jobs and those of the corpora that you manage, newest first."""
        return self.render_page(Job.objects.visible_to(self.user).order_by("-pk"))

    @extend_schema(operation_id="show_job")
    def retrieve(self, request: Request, pk: int) -> Response:
        """Get the progress or the result of a job."""
        return Response(self.get_serializer(get_job(request, pk)).data)

    @extend_schema(operation_id="cancel_job", request=None)
    def cancel_job(self, request: Request, pk: int) -> Response:
        """Cancel a job. A running one stops when it next reports progress."""
        jobs.cancel_job(get_job(request, pk))
        return self.retrieve(request, pk)

    @extend_schema(operation_id="retry_job", request=None)
    def retry_job(self, request: Request, pk: int) -> Response:
        """Run a failed or cancelled job again."""
        jobs.retry_job(get_job(request, pk, for_retry=True))
        return self.retrieve(request, pk)
