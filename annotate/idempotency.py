"""Data rule 14 for HTML forms: a POST that is sent again is applied once, and gets the first one's response.

`static/js/forms.js` adds an idempotency key to every form submission. A response can hold a token, a link or a session
cookie, so it is stored encrypted, with a key that is derived from the idempotency key, which only the browser has.
"""

import base64
import hashlib
import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import timedelta
from http import HTTPStatus

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import OperationalError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotate.models import FormSubmission
from corpora.file_locks import acquire_file_lock

KEY_FIELD = "idempotency_key"
CSRF_FIELD = "csrfmiddlewaretoken"
# Keys whose digests start with the same hexadecimal digits share a lock file. Two digits give 256 files at most.
LOCK_PREFIX_LENGTH = 2

logger = logging.getLogger(__name__)


class StoredResponse(msgspec.Struct):
    """The parts of a response that are needed to replay it. `FormSubmission` stores it as encrypted MessagePack."""

    status: int
    headers: dict[str, str]
    set_cookie_headers: list[str]
    compressed_content: bytes
    # The browser's credentials before and after this response. It is replayed for no others.
    allowed_credentials: list[list[str]]


class Submission:
    """A POST with an idempotency key, and its `FormSubmission` row."""

    def __init__(self, request: HttpRequest) -> None:
        key = request.POST[KEY_FIELD]
        self.request = request
        self.key_digest = _compute_hmac("key", key).hex()
        self.request_digest = _compute_hmac("request", _serialize_request(request)).hex()
        self.cipher = Fernet(base64.urlsafe_b64encode(_compute_hmac("encryption", key)))
        self.rows = FormSubmission.objects.filter(key_digest=self.key_digest)

    def acquire_lock(self) -> AbstractContextManager[bool]:
        """Wait until no other request with this key is running. A killed process releases its lock."""
        directory = settings.HOME / "form-locks"
        directory.mkdir(exist_ok=True)
        return acquire_file_lock(directory / self.key_digest[:LOCK_PREFIX_LENGTH])

    def get_replay(self) -> HttpResponse | None:
        """Return the response for a repeated request, or None if this one differs from the key's latest."""
        row = self.rows.filter(request_digest=self.request_digest).first()
        if row is None:
            return None
        if row.encrypted_response:
            stored = msgspec.msgpack.decode(self.cipher.decrypt(bytes(row.encrypted_response)), type=StoredResponse)
            if _get_credentials(self.request.COOKIES) in stored.allowed_credentials:
                return _deserialize_response(stored)
        return render(self.request, "already_submitted.html", status=HTTPStatus.CONFLICT)

    @transaction.atomic
    def record_request(self) -> None:
        """Store this request as the key's latest, without a response, and delete expired rows."""
        now = timezone.now()
        # A response is replayed only within its session.
        FormSubmission.objects.filter(created_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
        self.rows.delete()
        FormSubmission.objects.create(key_digest=self.key_digest, request_digest=self.request_digest, created_at=now)

    def record_response(self, response: HttpResponse) -> None:
        """Store `response` for replay, or delete the row if the request can safely run again."""
        status = HTTPStatus(response.status_code)
        if status.is_server_error:
            # The view may have committed before it failed. The row stays without a response, as after a crash.
            return
        if status.is_client_error or not self.request.user.is_authenticated:
            # The request was rejected, or it only signed out or set the language. It is safe to run again.
            self.rows.delete()
            return
        stored = _serialize_response(self.request, response)
        self.rows.update(encrypted_response=self.cipher.encrypt(msgspec.msgpack.encode(stored)))


class IdempotencyMiddleware:
    """Listed before the session, CSRF and message middleware, so that their cookies are replayed too."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not _has_idempotency_key(request):
            return self.get_response(request)
        submission = Submission(request)
        with ExitStack() as stack:
            # Without a record the form still works: on a full disk, an admin must be able to delete a backup.
            with _log_storage_errors():
                stack.enter_context(submission.acquire_lock())
                if replay := submission.get_replay():
                    return replay
                submission.record_request()
            response = self.get_response(request)
            with _log_storage_errors():
                submission.record_response(response)
            return response


@contextmanager
def _log_storage_errors() -> Iterator[None]:
    try:
        yield
    except (OperationalError, OSError) as error:
        logger.error("A form submission could not be recorded: %s", error)


def _has_idempotency_key(request: HttpRequest) -> bool:
    # Only browsers have the CSRF cookie. The body of an API client's request is not read before its token is checked.
    is_from_browser = settings.CSRF_COOKIE_NAME in request.COOKIES
    return request.method == "POST" and is_from_browser and bool(request.POST.get(KEY_FIELD))


def _compute_hmac(purpose: str, value: str | bytes) -> bytes:
    return salted_hmac(f"{__name__}.{purpose}", value, algorithm="sha256").digest()


def _serialize_request(request: HttpRequest) -> bytes:
    """The raw body would not do: a multipart boundary differs at each submission, and so can the masked CSRF token."""
    fields = [(name, values) for name, values in request.POST.lists() if name != CSRF_FIELD]
    files = [(name, file.name, _hash_upload(file)) for name, uploads in request.FILES.lists() for file in uploads]
    return msgspec.json.encode([request.get_full_path(), fields, files])


def _hash_upload(file: UploadedFile) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()


def _get_credentials(cookies: dict[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]


def _serialize_response(request: HttpRequest, response: HttpResponse) -> StoredResponse:
    new_cookies = {name: cookie.value for name, cookie in response.cookies.items()}
    return StoredResponse(
        status=response.status_code,
        headers=dict(response.items()),
        set_cookie_headers=[cookie.OutputString() for cookie in response.cookies.values()],
        compressed_content=zlib.compress(response.content),
        allowed_credentials=[_get_credentials(request.COOKIES), _get_credentials(request.COOKIES | new_cookies)],
    )


def _deserialize_response(stored: StoredResponse) -> HttpResponse:
    response = HttpResponse(zlib.decompress(stored.compressed_content), status=stored.status, headers=stored.headers)
    for header in stored.set_cookie_headers:
        response.cookies.load(header)
    return response
