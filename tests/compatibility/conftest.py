"""Fixtures that restore the backup of format version 1."""

import pytest

from tests.compatibility.outputs import FIXTURE_DIRECTORY, run_command


@pytest.fixture
def restored_site(transactional_db, settings, tmp_path):
    """The backup of format version 1, restored and migrated."""
    settings.MEDIA_ROOT = tmp_path / "files"
    run_command("restore", FIXTURE_DIRECTORY / "backup.zip", "--overwrite")


@pytest.fixture
def sign_in_as(restored_site, client, django_user_model):
    def sign_in(username):
        client.force_login(django_user_model.objects.get(username=username))
        return client

    return sign_in
