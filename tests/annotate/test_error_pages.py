"""Each HTTP error has a styled page that states its cause."""

import pytest
from django.test import Client
from django.views.defaults import server_error


@pytest.mark.parametrize(
    ("method", "path", "status", "expected_text"),
    [
        ("GET", "/nowhere/", 404, "no such page"),
        ("GET", "/people/", 403, "Your role does not allow"),
        ("POST", "/account/", 403, "This form has expired"),
        ("GET", "/?q=%00", 400, "not understood"),
        ("GET", "/corpora/{}/queue/?queue=other", 400, "malformed"),
    ],
)
def test_an_error_has_a_styled_page_that_says_what_is_wrong(corpus, owner, method, path, status, expected_text):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    response = client.generic(method, path.format(corpus.pk))
    assert response.status_code == status
    assert expected_text in response.text
    assert "site.css" in response.text


def test_the_page_for_a_server_error_needs_no_database(rf):
    assert "site.css" in server_error(rf.get("/")).text
