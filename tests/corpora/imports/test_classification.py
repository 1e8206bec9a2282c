"""What the user said about an import outranks what its files look like."""

import zipfile

import pytest

from corpora import archives
from corpora.formats.readings import AmbiguousInputError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from tests.support.factories import get_rows
from tests.support.format_io import write_file
from tests.support.import_export import TALE, export_text, import_content, make_conllu, make_zip

pytestmark = pytest.mark.django_db

PAIRS = "ostal\tmaison\naiga\teau\n"


def test_a_word_list_is_imported_only_if_no_corpus_is_named():
    with pytest.raises(AmbiguousInputError, match="--format word-pairs"):
        import_content(PAIRS, "pairs.tsv")
    report = import_content(make_zip({"pairs.tsv": PAIRS, "tale.conllu": TALE}), "all.zip")
    assert (report.lexicons, list(report.skipped)) == ([], ["all.zip/pairs.tsv"])
    assert import_content(PAIRS, "pairs.tsv", corpus="").lexicons[0].size == 2


def test_markup_in_a_zip_is_skipped_with_its_cause_but_a_doubtful_file_stops_the_import():
    files = {"tale.conllu": TALE, "film.srt": "1\n00:00:01,000 --> 00:00:02,000\nÒc.\n"}
    assert "time codes" in import_content(make_zip(files), "all.zip").skipped["all.zip/film.srt"]
    with pytest.raises(AmbiguousInputError, match=r"all\.zip/old\.txt"):
        import_content(make_zip(files | {"old.txt": "Le bébé a déjà goûté.".encode("cp850")}), "all.zip")


def test_two_files_are_a_pair_only_if_both_are_named(tmp_path):
    source = write_file(tmp_path, "Il pleut. Viens.\n", "tale.fr.txt")
    target = write_file(tmp_path, "Plòu. Vèni.\n", "tale.oc.txt")
    alone = import_paths([target], ImportOptions(corpus="alone")).corpus
    paired = import_paths([source, target], ImportOptions(corpus="paired")).corpus
    assert [len(row.content.source) for corpus in (alone, paired) for row in get_rows(corpus)] == [0, 0, 5]
    assert paired.language == "oc"


def test_conflicting_versions_of_a_sentence_are_reported_and_are_not_gold():
    content = make_conllu("Lo/DET jove/NOUN", "Lo/DET jove/ADJ", "Plòu/VERB", ids=["a", "a", "a"])
    report = import_content(content, status="gold")
    assert "conflicting versions, which are stored as suggestions to review: a." in str(report)
    assert export_text(report.corpus, "lines") == "Plòu\n"


class MacZipInfo(zipfile.ZipInfo):
    """A member whose name is in UTF-8 without the flag that says so."""

    def _encodeFilenameFlags(self):  # noqa: N802
        return self.filename.encode(), 0


def test_names_in_a_zip_from_macos_stay_intact():
    report = import_content(make_zip({MacZipInfo("contes/e\u0300ra.txt"): "Èra un còp."}), "all.zip")
    assert report.corpus.documents.get().file_name == "all.zip/contes/èra.txt"


def test_names_that_the_file_system_conflates_do_not_overwrite_each_other(tmp_path):
    # "./" gives on Linux what "Tale.txt" and "tale.txt" give on macOS: two members with one path.
    with zipfile.ZipFile(write_file(tmp_path, make_zip({"tale.txt": "Un.", "./tale.txt": "Dos."}))) as archive:
        directories = archives._extract_members(archive, tmp_path)
    assert [(directory / "tale.txt").read_text() for directory in directories] == ["Un.", "Dos."]
