"""The list of jobs and the page of one job. While a job is active, htmx polls both for a partial of their template."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotate import jobs
from annotate.middleware import HtmxRequest
from annotate.models import Job
from annotate.permissions import get_job, get_request_user

PAGE_SIZE = 50


@require_safe
def list_jobs(request: HtmxRequest) -> HttpResponse:
    visible_jobs = Job.objects.visible_to(get_request_user(request)).select_related("user").order_by("-pk")
    page = Paginator(visible_jobs, PAGE_SIZE).get_page(request.GET.get("page"))
    template_name = "jobs/list.html#jobs" if request.htmx else "jobs/list.html"
    return render(request, template_name, {"page": page, "has_active_job": any(job.is_active for job in page)})


@require_safe
def show_job(request: HtmxRequest, pk: int) -> HttpResponse:
    template_name = "jobs/job.html#state" if request.htmx else "jobs/job.html"
    return render(request, template_name, {"job": get_job(request, pk)})


@require_POST
def cancel_job(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_job(request, pk)
    jobs.cancel_job(job)
    return redirect(job)


@require_POST
def retry_job(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_job(request, pk, for_retry=True)
    jobs.retry_job(job)
    return redirect(job)


urlpatterns = [
    path("jobs/", list_jobs, name="jobs"),
    path("jobs/<int:pk>/", show_job, name="job"),
    path("jobs/<int:pk>/cancel/", cancel_job, name="job-cancel"),
    path("jobs/<int:pk>/retry/", retry_job, name="job-retry"),
]
