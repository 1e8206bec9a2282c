"""A gold release's data card, splits and permissions."""

import pytest

from corpora.exceptions import UserError
from tests.support.factories import get_rows, submit_answers
from tests.support.import_export import export_bytes, import_content, make_conllu, read_zip

pytestmark = pytest.mark.django_db
LINES = [f"mot{number}/NOUN" for number in range(60)]


def test_the_card_lists_contributors_and_the_confirmed_and_corrected_percentages(corpus, teammate):
    corpus.licence = "CC BY 4.0"
    corpus.save()
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    card = read_zip(export_bytes(corpus, "release"))["README.md"]
    assert "| `oc_occitan-ud-train.conllu` | 1 | 5 |" in card
    assert "| tag | 4 (80.0%) | 1 (20.0%) | 0 (0.0%) |" in card
    assert "| teammate | 1 |" in card
    assert "Licence: CC BY 4.0" in card


def test_rule_9_splits_stay_stable_as_a_release_grows():
    before = read_zip(export_bytes(import_content(make_conllu(*LINES[:40]), status="gold").corpus, "release"))
    after = read_zip(export_bytes(import_content(make_conllu(*LINES[40:]), status="gold").corpus, "release"))
    for split in ("train", "dev", "test"):
        name = f"oc_texts-ud-{split}.conllu"
        assert before[name]
        assert after[name].startswith(before[name])


def test_importing_a_release_gives_each_sentence_once_in_its_split():
    corpus = import_content(make_conllu(*LINES), status="gold", corpus="Òc, 1").corpus
    reimported = import_content(export_bytes(corpus, "release"), "release.zip", corpus="copy", language="").corpus
    assert sorted((row.content.text, row.split) for row in get_rows(reimported)) == sorted(
        (row.content.text, row.split) for row in get_rows(corpus)
    )
    assert reimported.language == "oc"


def test_a_release_requires_gold_and_at_least_a_curator(corpus, teammate):
    with pytest.raises(UserError, match="nothing to release"):
        export_bytes(corpus, "release")
    with pytest.raises(UserError, match="only curators"):
        export_bytes(corpus, "release", teammate)
