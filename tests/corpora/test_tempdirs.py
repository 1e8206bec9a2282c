"""Cleaning up the temporary directories of killed processes."""

from corpora import tempdirs


def test_orphaned_directories_are_deleted_and_locked_ones_are_kept(settings, tmp_path):
    settings.HOME = tmp_path
    with tempdirs.create_temporary_directory() as locked_directory:
        orphaned_directory = locked_directory.with_name("orphan")
        (orphaned_directory / "corpus").mkdir(parents=True)
        tempdirs.delete_orphaned_directories()
        assert (locked_directory.is_dir(), orphaned_directory.exists()) == (True, False)
    assert list(locked_directory.parent.iterdir()) == []
