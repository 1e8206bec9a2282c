"""`unpack_paths`: the order of files, skipped files, and the limits on zips."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import archives
from corpora.archives import unpack_paths
from corpora.exceptions import UserError
from tests.support.format_io import write_file
from tests.support.import_export import TALE, make_zip


def list_file_names(path):
    """Return the names of the unpacked files and of the skipped ones."""
    with unpack_paths([path]) as unpacked:
        return [file.name for file in unpacked.files], sorted(unpacked.skipped)


def test_files_are_sorted_and_skipped_files_are_listed(tmp_path):
    files = {
        "b/2.txt": "x",
        "a.zip": make_zip({"1.txt": "x"}),
        "__MACOSX/._a": "x",
        "b/.DS_Store": "x",
        "README.md": "x",
    }
    assert list_file_names(write_file(tmp_path, make_zip(files), "all.zip")) == (
        ["all.zip/a.zip/1.txt", "all.zip/b/2.txt"],
        ["all.zip/README.md", "all.zip/__MACOSX", "all.zip/b/.DS_Store"],
    )


def test_an_explicit_file_is_never_skipped(tmp_path):
    assert list_file_names(write_file(tmp_path, "x", "README.txt")) == (["README.txt"], [])


def test_a_symlink_to_a_directory_is_skipped(tmp_path):
    (tmp_path / "again").symlink_to(tmp_path)
    assert list_file_names(tmp_path) == ([], [f"{tmp_path.name}/again"])


def test_a_missing_file_is_reported_by_name(tmp_path):
    with pytest.raises(UserError, match=r"gone\.txt cannot be read"):
        list_file_names(tmp_path / "gone.txt")


def test_an_unsupported_archive_is_rejected_with_a_remedy(tmp_path):
    with pytest.raises(UserError, match="Unpack it first"):
        list_file_names(write_file(tmp_path, gzip.compress(b"x"), "a.tar.gz"))


@pytest.mark.parametrize("member", ["../out.txt", "a/../../out.txt", "..\\out.txt"])
def test_a_member_path_outside_the_zip_is_rejected(tmp_path, member):
    with pytest.raises(UserError, match="does not stay inside"):
        list_file_names(write_file(tmp_path, make_zip({member: "x"}), "a.zip"))


def test_zip_nesting_is_limited(tmp_path):
    content = b"x"
    for _ in range(archives.MAX_NESTING + 1):
        content = make_zip({"inner": content})
    with pytest.raises(UserError, match="nested"):
        list_file_names(write_file(tmp_path, content, "a.zip"))


@pytest.mark.parametrize(
    ("limit", "value", "expected_message"),
    [("MAX_FILES", 2, "files at most"), ("MAX_UNPACKED_BYTES", 2500, "unpacks to"), ("MAX_FILE_BYTES", 999, "larger")],
)
def test_a_zip_that_exceeds_a_limit_is_rejected(tmp_path, monkeypatch, limit, value, expected_message):
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(UserError, match=expected_message):
        list_file_names(write_file(tmp_path, make_zip(dict.fromkeys("abc", "x" * 1000)), "a.zip"))


def test_a_spreadsheet_with_an_excessive_compression_ratio_is_rejected(tmp_path):
    content = make_zip({"[Content_Types].xml": "", "sheet.xml": bytes(21 * archives.MEGABYTE)})
    with pytest.raises(UserError, match="times its size"):
        list_file_names(write_file(tmp_path, content, "a.xlsx"))


@given(st.lists(st.tuples(st.integers(4, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_corrupted_zip_is_unpacked_or_raises_a_user_error(tmp_path, mutations):
    content = bytearray(make_zip({"a/tale.conllu": TALE}))
    for offset, byte in mutations:
        content[-offset % len(content)] = byte
    try:
        assert len(list_file_names(write_file(tmp_path, bytes(content), "a.zip"))[0]) <= 1
    except UserError as error:
        assert "a.zip" in str(error)
