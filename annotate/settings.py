"""Django settings. Everything that an operator can configure is read from an environment variable."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
import msgspec
from django.utils.csp import CSP

from annotate.data_directory import DATABASE_FILE, create_data_directory, load_secret_key


def _read_json_mapping(variable: str) -> dict[str, str]:
    """Decode the environment `variable` as a JSON object of strings, or exit with a message."""
    try:
        return msgspec.json.decode(os.environ.get(variable) or "{}", type=dict[str, str])
    except msgspec.DecodeError as error:
        sys.exit(f'{variable} must be JSON such as {{"name": "value"}}: {error}.')


# The data directory.
HOME = create_data_directory()

# Templates and static files are inside the package in a wheel, and beside it in a checkout.
PACKAGE_DIRECTORY = Path(__file__).resolve().parent
ASSET_DIRECTORY = PACKAGE_DIRECTORY if (PACKAGE_DIRECTORY / "templates").is_dir() else PACKAGE_DIRECTORY.parent

SECRET_KEY = os.environ.get("ORPAIL_SECRET_KEY") or load_secret_key(HOME)

# The site's public URL, if it is not on localhost. With https, a reverse proxy terminates TLS.
SITE_URL = os.environ.get("ORPAIL_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if SITE_URL:
    _url_parts = urlsplit(SITE_URL)
    if _url_parts.scheme not in ("http", "https") or not _url_parts.hostname or _url_parts.path:
        sys.exit(f"ORPAIL_URL must be a URL without a path, such as https://orpail.example.org, not {SITE_URL}.")
    ALLOWED_HOSTS.append(f"[{_url_parts.hostname}]" if ":" in _url_parts.hostname else _url_parts.hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
PROXY_ADDRESS = os.environ.get("ORPAIL_PROXY", "127.0.0.1")
if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Prevents user-supplied text from running as script.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "corpora",
    "models",
    "annotate",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "annotate.middleware.reject_null_characters",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "annotate.idempotency.IdempotencyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotate.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotate.middleware.UserErrorMiddleware",
    "annotate.parent_pages.ParentPageMiddleware",
]
ROOT_URLCONF = "annotate.urls"
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIRECTORY / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

SQLITE_OPTIONS = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"}
DATABASES = {}
if url := os.environ.get("DATABASE_URL"):
    if not url.startswith(("postgres://", "postgresql://")):
        sys.exit("DATABASE_URL must look like postgresql://user:password@host/name. Without it, Orpail uses SQLite.")
    DATABASES["default"] = dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True)
else:
    DATABASES["default"] = {
        "ENGINE": "annotate.db.backends.sqlite3",
        "NAME": str(HOME / DATABASE_FILE),
        "CONN_MAX_AGE": None,
        "OPTIONS": SQLITE_OPTIONS,
    }

# Holds the reports of `corpora.reports.cache`, two entries each, in the memory of each process.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 200}}}

REDIS_URL = os.environ.get("ORPAIL_REDIS_URL", "")
# After this many seconds without a heartbeat, a job's worker is assumed to have crashed.
JOB_TIMEOUT = float(os.environ.get("ORPAIL_JOB_TIMEOUT", 30))
# Whether a job runs synchronously, in the call that starts it. Tests enable this.
JOBS_EAGER = False
# The modules that register tasks.
TASK_MODULES = [
    f"annotate.tasks.{name}" for name in ("backups", "corpora", "encoding", "imports", "projection", "training")
]

# The recipe of a training that names none. With "light", the default aligner is the statistical one too.
DEFAULT_RECIPE = os.environ.get("ORPAIL_RECIPE") or "encoder"
if DEFAULT_RECIPE not in ("encoder", "light"):
    sys.exit(f"ORPAIL_RECIPE must be encoder or light, not “{DEFAULT_RECIPE}”.")
# The command lines of external taggers, by name.
EXTERNAL_TAGGERS = _read_json_mapping("ORPAIL_TAGGERS")
# Only validated here. `models.common.encoder_store` reads it.
_read_json_mapping("ORPAIL_ENCODERS")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotate.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotate.api.parsers.StrictJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "annotate.api.exceptions.handle_exception",
    # `format` names a file format here, not a renderer.
    "URL_FORMAT_OVERRIDE": None,
    "DEFAULT_SCHEMA_CLASS": "annotate.api.schema.ApiSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Orpail",
    "VERSION": "1",
    "DESCRIPTION": "Send a personal token as `Authorization: Bearer TOKEN`. It has the same permissions as its owner.",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
}

# Uploads, models and backups. Workers on several machines need a shared directory or a remote storage backend.
MEDIA_ROOT = Path(os.environ.get("ORPAIL_FILES") or HOME / "files")
STORAGES = {
    "default": {"BACKEND": "annotate.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "annotate.upload_handler.SharedFileUploadHandler",
]
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
FILE_UPLOAD_PERMISSIONS = 0o600
# SemCor has 352 files, and a form may select as many documents.
DATA_UPLOAD_MAX_NUMBER_FILES = DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIRECTORY / "static"]
WHITENOISE_USE_FINDERS = True
# File names contain no hash, so browsers must revalidate their cached copies each time.
WHITENOISE_MAX_AGE = 0

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fr", "Français")]
LOCALE_PATHS = [PACKAGE_DIRECTORY / "locale"]
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "loggers": {
        "annotate": {"handlers": ["stderr"], "level": "INFO"},
        "django": {"handlers": ["stderr"], "level": "ERROR"},
        # This logger warns of every request that waits for a thread.
        "waitress.queue": {"level": "ERROR"},
    },
}
