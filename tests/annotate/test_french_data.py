"""In French, numbers, menus and metadata names are French too."""

import re

import pytest
from django.urls import reverse
from django.utils import translation

from corpora.services.documents import parse_metadata
from harness.live_instance import REPOSITORY_ROOT
from harness.review_screen import sign_in
from models.common.metrics import Score
from models.services.projection.coverage import Coverage
from tests.support.import_export import export_text, import_content, make_conllu

pytestmark = pytest.mark.django_db
# These write only to the terminal, which is always in English.
COMMAND_MODULES = ("annotate/management/", "annotate/backup/", "models/services/pos/evaluation.py")


@pytest.fixture
def french_locale():
    with translation.override("fr"):
        yield


def import_1500_words(**options):
    return import_content(make_conllu(*["un/DET " * 99 + "mot/NOUN"] * 15), status="gold", **options)


def test_reports_have_french_numbers(french_locale):
    assert "1\xa0500 mots" in str(import_1500_words())
    assert str(Score(1500, 2000)) == "75,00 ± 1,90 (n = 2\xa0000)"
    assert "Mots\xa0: 1\xa0492 (50,0\xa0% liés)" in str(Coverage(words=1492, linked=746))


def test_pages_have_french_numbers(client, owner, french_locale):
    corpus = import_1500_words(owner=owner).corpus
    client.force_login(owner)
    assert ">1\xa0500<" in client.get(reverse("documents", args=[corpus.pk]), headers={"accept-language": "fr"}).text


def test_no_message_hard_codes_the_english_thousands_separator():
    paths = [
        path for package in ("annotate", "corpora", "models") for path in (REPOSITORY_ROOT / package).rglob("*.py")
    ]
    names = [
        path.relative_to(REPOSITORY_ROOT).as_posix() for path in paths if re.search(r":,(\.\df)?\}", path.read_text())
    ]
    assert [name for name in names if not name.startswith(COMMAND_MODULES)] == []


@pytest.mark.parametrize("key", ["dialecte", "Dialecte", "Dialect"])
def test_a_dialect_can_be_typed_in_french(key):
    assert parse_metadata(f"{key} = gascon\nauteur = Bladé") == {"dialect": "gascon", "auteur": "Bladé"}


def test_a_synonym_does_not_overwrite_the_standard_key():
    assert parse_metadata("dialecte = gascon\ndialect = aranés") == {"dialecte": "gascon", "dialect": "aranés"}


def test_a_file_can_name_its_dialect_in_french():
    content = "# newdoc id = conte\n# meta::dialecte = gascon\n" + make_conllu("can/NOUN")
    corpus = import_content(content, status="gold").corpus
    assert corpus.documents.get().metadata == {"dialect": "gascon"}
    assert export_text(corpus, metadata={"dialecte": "gascon"}) == content


def test_a_pattern_can_name_the_dialect_in_french():
    corpus = import_content(make_conllu("can/NOUN", ids=["conte_gascon.s1"]), pattern="{document}_{dialecte}.s*").corpus
    assert corpus.documents.get().metadata == {"dialect": "gascon"}


def test_the_preview_menus_are_french_and_submit_their_identifiers(page, admin):
    sign_in(page, "admin")
    page.click("text=Français")
    page.goto(reverse("upload"))
    table = b"form,tag,note\nLo,DET,lo\ncans,NOUN,can\n"
    page.set_input_files("input[type=file]", {"name": "conte.csv", "mimeType": "text/csv", "buffer": table})
    page.click("main button.primary")
    page.wait_for_selector("select[name=role]")
    assert page.locator("select[name=role] option:checked").all_text_contents() == ["forme", "étiquette", "autre"]
    assert "entraînement (train)" in page.locator("select[name=split] option").all_text_contents()
    page.locator("select[name=role]").last.select_option(label="lemme")
    page.click("button[name=preview]")
    page.wait_for_selector(".words small:text-is('can')")


def test_scripts_format_numbers_in_the_language_of_the_page(page, admin):
    sign_in(page, "admin")
    page.click("text=Français")
    page.wait_for_selector("html[lang=fr]")
    script = "import('/static/js/numbers.js').then(m => [m.formatNumber(1492), m.formatPercent(0.56)])"
    assert [text.split() for text in page.evaluate(script)] == [["1", "492"], ["56", "%"]]
