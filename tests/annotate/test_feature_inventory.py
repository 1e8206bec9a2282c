"""A corpus's feature inventory and gloss language: editing them, and the values that the inventory refuses."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core import features
from corpora.core.document import Sentence, Token
from corpora.exceptions import UserError
from corpora.spreadsheets.corrections import import_corrections
from models.services.personal_view import get_personal_view
from tests.annotate.test_corpus_pages import save_settings
from tests.support.factories import add_suggestions, get_displayed_values, get_rows, make_corpus, submit_answers
from tests.support.format_io import write_file
from tests.support.import_export import export_text

NAMES = st.text("AaBb1[]", min_size=1, max_size=4)


@pytest.fixture
def imported_corpus(members):
    """Its first token has a feature that UD lacks."""
    tokens = [Token(1, "can", upos="NOUN", feats="Mutation=Soft"), Token(2, "negre", upos="ADJ")]
    return make_corpus([Sentence(tokens)], members=members)


def get_bundles(corpus, user):
    return [displayed.value for displayed in get_displayed_values(corpus, user, layer="feats")]


@pytest.mark.parametrize(
    ("bundle", "expected_error"),
    [
        ("Gender=Femm", "Use one of these: Gender=Masc, Gender=Fem,"),
        ("Genre=Fem", "Use one of these: Gender, Number,"),
        ("Case=Acc,Dtt", "“Case=Acc,Dtt” is not in"),
        ("Gender=Fem|Gender=Masc", "given twice"),
    ],
)
def test_an_invalid_bundle_is_refused_and_nothing_is_stored(corpus, teammate, bundle, expected_error):
    with pytest.raises(UserError, match=expected_error):
        submit_answers(corpus, teammate, {1: "Number=Sing", 2: bundle}, layer="feats")
    assert not any(get_bundles(corpus, teammate))


def test_a_token_keeps_its_own_features_but_gives_them_to_no_other(imported_corpus, teammate):
    add_suggestions(imported_corpus, {"negre": "Shade=Dark"}, layer="feats")
    submit_answers(imported_corpus, teammate, {1: "Mutation=Soft|Case=Acc,Dat", 2: "Shade=Dark"}, layer="feats")
    assert get_bundles(imported_corpus, teammate) == ["Case=Acc,Dat|Mutation=Soft", "Shade=Dark"]
    with pytest.raises(UserError, match="Mutation=Soft"):
        submit_answers(imported_corpus, teammate, {2: "Mutation=Soft"}, layer="feats")


def test_an_earlier_answer_outside_the_inventory_is_not_suggested(members, teammate):
    sentences = [Sentence([Token(1, "can", upos="NOUN", feats=bundle)]) for bundle in ("Mutation=Soft", "")]
    corpus = make_corpus(sentences, members=members, layers=["tag", "feats"])
    submit_answers(corpus, teammate, validate=True)
    view = get_personal_view(get_rows(corpus)[1], corpus.get_viewer(teammate))
    assert view.get_layer_value(view.tokens[0], "feats").value == ""


def test_the_api_and_a_corrected_spreadsheet_refuse_an_invalid_feature(client, imported_corpus, teammate, tmp_path):
    sheet = export_text(imported_corpus, "csv", teammate, status="all").replace("Mutation=Soft", "Gender=Femm", 1)
    with pytest.raises(UserError, match="Gender=Femm"):
        import_corrections(write_file(tmp_path, sheet, "sheet"), corpus=imported_corpus, author=teammate)
    client.force_login(teammate)
    [row] = get_rows(imported_corpus)
    reply = {"token": 1, "layer": "feats", "value": "Gender=Femm"}
    submission = {"sentence": row.pk, "text_version": row.text_version, "version": 0, "replies": [reply]}
    url = f"/api/corpora/{imported_corpus.pk}/judgements/"
    response = client.post(url, {"submissions": [submission]}, content_type="application/json")
    assert (response.status_code, "feature inventory" in response.text) == (400, True), response.text


def test_a_manager_edits_the_inventory_and_restores_the_default(client, imported_corpus, owner):
    client.force_login(owner)
    url = f"/api/corpora/{imported_corpus.pk}/"
    save_settings(client, imported_corpus, feature_inventory="Gender = Masc, Fem\r\n", add_imported_features="on")
    assert client.get(url).json()["feature_inventory"] == {"Gender": ["Masc", "Fem"], "Mutation": ["Soft"]}
    imported_corpus.refresh_from_db()
    submit_answers(imported_corpus, owner, {2: "Mutation=Soft"}, layer="feats")
    with pytest.raises(UserError, match="Number=Sing"):
        submit_answers(imported_corpus, owner, {2: "Number=Sing"}, layer="feats")
    assert "Line 2, “Case”" in save_settings(client, imported_corpus, feature_inventory="Poss=Yes\nCase").text
    save_settings(client, imported_corpus, feature_inventory="")
    assert "Number" in client.get(url).json()["feature_inventory"]


def test_a_manager_sets_the_gloss_language(client, corpus, owner):
    client.force_login(owner)
    url = f"/api/corpora/{corpus.pk}/"
    assert client.get(url).json()["gloss_language"] == "fr"
    assert "not a language code" in save_settings(client, corpus, gloss_language="not a code").text
    save_settings(client, corpus, gloss_language="English")
    assert client.get(url).json()["gloss_language"] == "en"


@given(st.dictionaries(NAMES, st.lists(NAMES, min_size=1, unique=True)))
def test_an_inventory_round_trips_through_its_text(inventory):
    assert features.parse_inventory(features.format_inventory(inventory)) == inventory
