"""Fixtures for every test of the web application."""

import pytest

from tests.support.template_lookups import TemplateLookupRecorder


@pytest.fixture(autouse=True)
def template_lookups(monkeypatch):
    """Fail the test if a template reads an attribute that its object does not have."""
    recorder = TemplateLookupRecorder(monkeypatch)
    yield recorder
    assert recorder.missing_attributes == set()
