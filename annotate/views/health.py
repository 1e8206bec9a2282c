"""The health check for monitoring. It requires no sign-in, so it reveals nothing about the site's data."""

from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotate.services.health import check_health


@login_not_required
@require_safe
@never_cache
def show_health(request: HttpRequest) -> JsonResponse:
    statuses = check_health()
    is_healthy = all(status == "ok" for status in statuses.values())
    return JsonResponse(statuses, status=HTTPStatus.OK if is_healthy else HTTPStatus.SERVICE_UNAVAILABLE)


urlpatterns = [path("health/", show_health, name="health")]
