"""Import, review, retraining and export on real data, with a real server, its worker and Chromium."""

import zipfile

import pytest
from playwright.sync_api import expect

from corpora.formats import read_documents
from harness.live_instance import LiveInstance
from harness.review_screen import ReviewScreen, sign_in

pytestmark = pytest.mark.slow
JOB_TIMEOUT_MS = 300_000
# How many sentences the first two documents of SemCor have.
SEMCOR_SENTENCE_COUNT = 179


@pytest.fixture
def site(shared, tmp_path):
    """Two documents of SemCor in French, and untagged Occitan with the suggestions of a weak tagger."""
    data_directory = shared / "data"
    with zipfile.ZipFile(data_directory / "semcor" / "semcor3.0-sgml.zip") as semcor:
        semcor.extractall(tmp_path / "semcor", sorted(name for name in semcor.namelist() if "/br-" in name)[:2])
    lines = (data_directory / "semcor" / "semcor.t5-small.fr.txt").read_bytes().split(b"\n")
    (tmp_path / "fr.txt").write_bytes(b"\n".join(lines[:SEMCOR_SENTENCE_COUNT]))
    treebank = data_directory / "treebanks" / "UD_Occitan-TTB"
    with LiveInstance(tmp_path / "home") as site:
        site.run_command("import", data_directory / "wordnet" / "wordnet-3.0.zip")
        site.run_command("import", tmp_path / "semcor", "--corpus", "SemCor", "--lang", "en", "--as", "gold")
        projection_options = ("--translations", tmp_path / "fr.txt", "--aligner", "statistical")
        site.run_command("project", "SemCor", "--corpus", "French", "--lang", "fr", *projection_options)
        site.run_command(
            "import", treebank / "oc_ttb-ud-train.conllu", "--corpus", "TTB", "--lang", "oc", "--as", "gold"
        )
        site.run_command(
            "import", treebank / "oc_ttb-ud-dev.conllu", "--corpus", "Occitan", "--lang", "oc", "--as", "raw"
        )
        site.run_command("train", "pos", "--lang", "oc", "--recipe", "naive-bayes")
        site.start_server()
        site.create_admin()
        yield site


def open_corpus_link(screen, site, corpus_name, link_text):
    screen.page.goto(site.url)
    screen.page.get_by_role("link", name=corpus_name, exact=True).click()
    screen.page.get_by_role("link", name=link_text, exact=True).first.click()


def retrain_model(screen, site, corpus_name, section_selector):
    open_corpus_link(screen, site, corpus_name, "Retrain")
    screen.page.select_option(f"{section_selector} [name=recipe]", "light")
    screen.page.locator(section_selector).get_by_role("button", name="Retrain").click()
    expect(screen.page.locator("#job")).to_have_attribute("data-state", "done", timeout=JOB_TIMEOUT_MS)


def download_sentences(screen, site, corpus_name):
    open_corpus_link(screen, site, corpus_name, "Export")
    with screen.page.expect_download() as download:
        screen.page.locator("#export").get_by_role("button", name="Download").click()
    return [sentence for document in read_documents(download.value.path()) for sentence in document.sentences]


def collect_suggested_tags(screen, site, sentence_count):
    open_corpus_link(screen, site, "Occitan", "In reading order")
    tags = []
    for _ in range(sentence_count):
        screen.page.wait_for_selector("#target[aria-busy=false]")
        tags.append(screen.page.locator("#target .tag").all_text_contents())
        screen.press_keys("Shift+Enter")
    return tags


def test_corrections_survive_a_retraining_and_reach_the_export(site, browser):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        screen = ReviewScreen(context.new_page())
        sign_in(screen.page, "admin", site.url)

        open_corpus_link(screen, site, "French", "In reading order")
        screen.get_word("enquête").click()
        screen.get_choices().filter(has_text="the work of inquiring into something").click()
        screen.get_word("pas").click()
        was_linked = "linked" in screen.get_word("no", "#source").get_attribute("class")
        screen.get_word("no", "#source").click()
        screen.press_keys("Enter")
        screen.expect_saved()

        open_corpus_link(screen, site, "Occitan", "In reading order")
        screen.get_word("pus").click()
        screen.press_keys("i Enter")
        screen.expect_saved()
        initial_tags = collect_suggested_tags(screen, site, 10)

        retrain_model(screen, site, "Occitan", "#tagger")
        # The recipe has changed, and there are no test sentences to compare the two versions on.
        open_corpus_link(screen, site, "Occitan", "Retrain")
        screen.page.locator("#tagger").get_by_role("link", name="Version").first.click()
        screen.page.get_by_role("button", name="Activate this version").click()
        expect(screen.page.locator("#job")).to_have_attribute("data-state", "done", timeout=JOB_TIMEOUT_MS)
        retrain_model(screen, site, "French", "#senses")
        assert collect_suggested_tags(screen, site, 10) != initial_tags

        [occitan] = download_sentences(screen, site, "Occitan")
        [french] = download_sentences(screen, site, "French")
    french_tokens = {token.form: token for token in french.tokens}
    negation_id = next(token.id for token in french.source if token.form == "no")
    assert occitan.tokens[occitan.forms.index("pus")].upos == "INTJ"
    assert french_tokens["enquête"].sense == "00633864-n"
    assert (negation_id in french_tokens["pas"].links) != was_linked
