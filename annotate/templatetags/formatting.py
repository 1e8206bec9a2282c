"""Filters that localize percentages and metadata keys."""

from django import template

from corpora.core.metadata import get_metadata_label
from corpora.localization import format_percent

register = template.Library()
register.filter("percent", format_percent)
register.filter("metadata_label", get_metadata_label)
