"""Template tags that render the site's header links and the tabs of a corpus."""

from typing import TYPE_CHECKING, Any

from django import template
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from corpora.models import Role

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

register = template.Library()

# (URL name, label).
SITE_LINKS = [
    ("home", _("Corpora")),
    ("languages", _("Models")),
    ("wordnets", _("Wordnets")),
    ("try-it", _("Try it")),
    ("jobs", _("Jobs")),
]
ADMIN_LINKS = [
    ("people", _("Users")),
    ("backup", _("Backups")),
]
# (URL name, label, minimum role).
CORPUS_TABS = [
    ("corpus", _("Overview"), Role.READER),
    ("concordance", _("Concordance"), Role.READER),
    ("lexicon", _("Lexicon"), Role.READER),
    ("consistency", _("Consistency"), Role.READER),
    ("documents", _("Documents"), Role.READER),
    ("tagger-report", _("Tagger"), Role.READER),
    ("agreement", _("Agreement"), Role.CURATOR),
    ("export", _("Export"), Role.READER),
    ("team", _("Team"), Role.MANAGER),
    ("corpus-settings", _("Settings"), Role.MANAGER),
]


@register.inclusion_tag("links.html", takes_context=True, name="site_links")
def render_site_links(context: template.Context) -> dict[str, Any]:
    request = context["request"]
    pages = SITE_LINKS + ADMIN_LINKS if request.user.is_superuser else SITE_LINKS
    return _build_links_context(request.path, [(reverse(url_name), label) for url_name, label in pages])


@register.inclusion_tag("links.html", takes_context=True, name="corpus_tabs")
def render_corpus_tabs(context: template.Context) -> dict[str, Any]:
    """Render the tabs of `context["corpus"]` that `context["viewer"]` may open."""
    links: list[tuple[str, StrOrPromise]] = [
        (reverse(url_name, args=[context["corpus"].pk]), label)
        for url_name, label, role in CORPUS_TABS
        if role.is_held_by(context["viewer"])
    ]
    return _build_links_context(context["request"].path, links)


def _build_links_context(request_path: str, links: list[tuple[str, StrOrPromise]]) -> dict[str, Any]:
    """Of `links`, which are (URL, label), the current one has the longest URL that is a prefix of `request_path`."""
    matching_urls = [url for url, _label in links if request_path.startswith(url)]
    return {"links": links, "current_url": max(matching_urls, key=len, default="")}
