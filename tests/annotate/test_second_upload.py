"""Uploading a file again, with a tag map chosen in its preview."""

from django.urls import reverse

from harness.review_screen import sign_in
from tests.support.import_export import export_text, import_content

CONTENT = "form,tag\nLo,Zd\ncan,NOUN\ndormís,VERB\n"


def test_rule_11_a_tag_map_chosen_on_a_second_upload_reaches_the_gold_export(page, admin):
    corpus = import_content(CONTENT, "conte.csv").corpus
    sign_in(page, "admin")
    page.goto(reverse("upload", query={"corpus": corpus.pk}))
    page.set_input_files("input[type=file]", {"name": "conte.csv", "mimeType": "text/csv", "buffer": CONTENT.encode()})
    page.click("main button.primary")
    page.select_option("select[name=upos]", "DET")
    page.check("input[name=status][value=gold]")
    page.click("button[name=import]")
    page.wait_for_selector("text=to which the tag map was applied: 1.")
    assert "\tLo\t_\tDET\tZd\t" in export_text(corpus)
