"""Import and export the edge cases and the real corpora of the shared data directory."""

import io

import openpyxl
import pytest

from corpora.exceptions import UserError
from corpora.lexicons.queries import get_lemma_senses, get_synsets_by_key
from corpora.services.document_grouping import EXAMPLE_PATTERN
from tests.support.factories import get_rows
from tests.support.import_export import export_bytes, export_text, import_content, is_database_empty

pytestmark = pytest.mark.django_db


@pytest.fixture
def import_case(shared):
    """A function that imports one edge-case file as gold, and returns the report."""
    return lambda name, **options: import_content(shared / "cases" / name, status="gold", **options)


def get_forms(corpus):
    return [row.content.forms for row in get_rows(corpus)]


@pytest.mark.parametrize("name", ["clean.conllu", "keep-everything.conllu"])
def test_rule_7_a_valid_file_is_exported_byte_for_byte(shared, import_case, name):
    assert export_bytes(import_case(name).corpus) == (shared / "cases" / name).read_bytes()


def test_encoding_and_packaging_variants_export_as_the_same_file(shared, import_case):
    names = [path.name for path in (shared / "cases").glob("same-*")]
    assert {export_bytes(import_case(name, corpus=name).corpus) for name in names} == {
        (shared / "cases" / "clean.conllu").read_bytes()
    }


def test_the_report_lists_the_skipped_members_of_a_zip(import_case):
    report = str(import_case("same-macos.zip"))
    assert all(name in report for name in ("__MACOSX", ".DS_Store", "README"))


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("refuse-short-line.conllu", "line 5.*3 columns"),
        ("refuse-range-backwards.conllu", "line 6.*5-4"),
        ("refuse-moses-one-based.txt", "line 1.*1-based"),
        ("refuse-moses-line-missing.txt", "2 lines for 3 sentences"),
    ],
)
def test_a_malformed_file_is_rejected_with_its_name_line_and_cause(import_case, name, expected_message):
    with pytest.raises(UserError, match=f"{name}.*{expected_message}"):
        import_case(name)
    assert is_database_empty()


@pytest.mark.parametrize(
    ("name", "language", "lengths"),
    [("quotes.tsv", "oc", [7, 3]), ("spreadsheet.csv", "oc", [4, 2]), ("bengali.txt", "bn", [5, 4])],
)
def test_sentences_have_the_expected_lengths(import_case, name, language, lengths):
    assert [len(forms) for forms in get_forms(import_case(name, language=language).corpus)] == lengths


def test_tokens_that_look_like_formulas_stay_text_in_a_spreadsheet(import_case):
    sheet = openpyxl.load_workbook(io.BytesIO(export_bytes(import_case("quotes.tsv").corpus, "xlsx"))).active
    assert {cell.value: cell.data_type for cell in sheet["D"] if cell.value in ("=", "-ti")} == {"=": "s", "-ti": "s"}


def test_elisions_are_split_and_their_spacing_is_kept(shared, import_case):
    corpus = import_case("elisions.oc.txt").corpus
    assert [" ".join(forms) for forms in get_forms(corpus)] == [
        "L’ òme d' aquí s' apèla Joan .",
        "Diga -me qu' es aquò !",
    ]
    assert (
        export_text(corpus, "text", status="all").split() == (shared / "cases" / "elisions.oc.txt").read_text().split()
    )


def test_moses_output_is_read_with_its_source(import_case):
    has_links = [
        any(token.links for token in row.content.tokens) for row in get_rows(import_case("moses.output.txt").corpus)
    ]
    assert has_links == [True, False, True]


def test_rule_7_every_treebank_directory_is_exported_byte_for_byte(shared):
    directories = sorted((shared / "data" / "treebanks").glob("UD_*"))
    for directory in directories:
        corpus = import_content(directory, corpus=directory.name, language="", status="gold").corpus
        assert export_bytes(corpus) == b"".join(path.read_bytes() for path in sorted(directory.glob("*.conllu")))
    assert len(directories) == 7


def test_a_regrouped_treebank_gets_its_dialects_and_is_exported_byte_for_byte(shared):
    directory = shared / "data" / "treebanks" / "UD_Occitan-TTB"
    corpus = import_content(directory, status="gold", pattern=EXAMPLE_PATTERN).corpus
    assert len({document.metadata["dialect"] for document in corpus.documents.all()}) == 4
    assert export_bytes(corpus, split="train") == (directory / "oc_ttb-ud-train.conllu").read_bytes()


@pytest.mark.parametrize(
    ("path", "token_count", "sense_count"),
    [
        ("alsatian/wikipedia2_adjudication-UTF-8.csv", 503, 0),
        ("alsatian/references.csv", 1468, 0),
        ("treebanks/NOAH", 113_565, 0),
        ("senses/french", 3065, 448),
    ],
)
def test_real_corpora_import_with_their_counts(shared, path, token_count, sense_count):
    statistics = import_content(shared / "data" / path, language="").statistics
    assert (statistics.token_count, statistics.resolved_sense_count) == (token_count, sense_count)


def test_real_lexicons_import_with_their_languages(shared):
    paths = [shared / "data" / path for path in ("wordnet/omw-cldr", "alsatian/function-words.gsw-de.tsv")]
    lexicons = [lexicon for path in paths for lexicon in import_content(path, corpus="", language="").lexicons]
    assert [(lexicon.language, lexicon.size) for lexicon in lexicons] == [
        ("bn", 581),
        ("fr", 592),
        ("oc", 159),
        ("gsw", 554),
    ]


def test_stored_sense_keys_are_resolved_when_wordnet_is_imported(shared, import_case):
    corpus = import_case("semcor-quirks.sgml", language="").corpus
    import_content("09236472-n\tfra:lemma\trive\n", "made-for-3.1.tab")
    assert "117,659 synsets" in str(import_content(shared / "data" / "wordnet" / "wordnet-3.0.zip"))
    assert get_lemma_senses("rive", "fr") == []
    tokens = {token.form: token for token in get_rows(corpus)[0].content.tokens}
    assert (len(tokens), corpus.language, tokens["Dupont_&_Fils"].is_name) == (10, "en", True)
    assert (tokens["previous"].sense, tokens["interest_rates"].sense) == ("00127137-a", "13319032-n")
    assert (tokens["such"].sense, tokens["years"].sense.count(";")) == ("", 1)
    assert get_synsets_by_key(["evoke%2:32:01::"]) == {"evoke%2:32:01::": "00930368-v"}

    statistics = import_content(
        shared / "data" / "semcor" / "semcor3.0-sgml.zip", corpus="semcor", language=""
    ).statistics
    assert (statistics.document_count, statistics.sentence_count, statistics.token_count) == (352, 37_176, 778_587)
    assert (statistics.resolved_sense_count, statistics.sense_count) == (226_036, 234_136)
