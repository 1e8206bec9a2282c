"""No template reads an attribute or a variable that does not exist. Django would render it as empty, with no error."""

from django.template.loader import render_to_string

from tests.annotate.sitewide.crawling import crawl_site
from tests.annotate.sitewide.site_fixture import SiteFixture

# Lookups that resolve only on pages that the crawl does not reach, such as the response to a POST.
# A view that always provides the key, with None for no value, needs no entry here.
OPTIONAL_LOOKUPS = {
    "models/report.html: report",
    "models/training.html: forms.pos.fields.external",
    "senses/try_it.html: sentences",
    "team/anchoring_bias.html: bias",
}


def test_the_recorder_detects_a_missing_attribute_and_a_missing_variable(template_lookups):
    render_to_string("jobs/state.html", {"job": object()})
    render_to_string("links.html", {})
    assert "jobs/state.html: job.state" in template_lookups.missing_attributes
    assert template_lookups.list_unresolved_keys() == ["links.html: links"]
    template_lookups.missing_attributes.clear()


def test_every_template_variable_resolves_on_some_page(template_lookups):
    site = SiteFixture(quorum=2).add_judgements().create_related_objects()
    page_count = sum(len(list(crawl_site(site, role))) for role in ("anonymous", "annotator", "manager", "admin"))
    assert page_count > 200
    assert "overview.html: counts.sentence_count" in template_lookups.resolved
    unresolved = [lookup for lookup in template_lookups.list_unresolved_keys() if lookup not in OPTIONAL_LOOKUPS]
    assert not unresolved, "\n".join(unresolved)
