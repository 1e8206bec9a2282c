"""The site's URL patterns as one flat list."""

from django.urls import get_resolver


def list_url_patterns():
    return [pattern for resolver in get_resolver().url_patterns for pattern in resolver.url_patterns]
