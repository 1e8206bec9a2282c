"""Fixtures for every site-wide test."""

import pytest


@pytest.fixture(autouse=True)
def temporary_storage(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
