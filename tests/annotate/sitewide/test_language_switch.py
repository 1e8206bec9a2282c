"""The language switch sends a GET to the URL of the current page, which may have been the response to a POST."""

from django.urls import reverse

from harness.review_screen import sign_in
from tests.annotate.sitewide.endpoints import ENDPOINTS
from tests.annotate.sitewide.site_fixture import SiteFixture


def test_switching_language_leads_to_a_page_from_every_form_action():
    site = SiteFixture().create_related_objects()
    statuses = {}
    for endpoint in ENDPOINTS:
        if endpoint.method == "POST" and endpoint.allowed_roles and not endpoint.name.startswith("api-"):
            client = site.get_client("manager" if "manager" in endpoint.allowed_roles else "admin")
            fields = {"language": "fr", "next": endpoint.build_path(site)}
            statuses[endpoint.name] = client.post(reverse("set_language"), fields, follow=True).status_code
    assert statuses["invite"] == 200
    assert {name: status for name, status in statuses.items() if status != 200} == {}


def test_a_get_of_a_form_action_keeps_its_query_and_the_api_is_not_redirected(client, admin):
    client.force_login(admin)
    response = client.get(reverse("training-rule", args=["oc"]), {"sample": "1"})
    assert response.url == reverse("training", args=["oc"], query={"sample": "1"})
    assert client.get(reverse("api-train")).status_code == 405


def test_switching_language_on_a_new_invitation_opens_the_team_page(page, corpus):
    sign_in(page, "owner")
    page.goto(reverse("team", args=[corpus.pk]))
    page.click("text=Make an invitation link")
    page.wait_for_selector("#secret")
    page.click("text=Français")
    page.wait_for_selector("html[lang=fr]")
    assert page.url.endswith(reverse("team", args=[corpus.pk]))
