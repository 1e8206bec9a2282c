"""A corpus's settings page, the home page, the concordance's paging, and the review calls' query counts."""

import pytest

from corpora.core.document import Sentence, Token
from corpora.core.layers import LAYERS, LayerSpec
from corpora.models import Corpus
from tests.support.factories import get_rows, make_corpus, submit_answers


def save_settings(client, corpus, **changes):
    """Submit the settings page's initial values, with `changes` applied. In their names, "__" stands for "-"."""
    url = f"/corpora/{corpus.pk}/settings/"
    context = client.get(url).context
    forms = [context["form"], context["tag_formset"].management_form, *context["tag_formset"]]
    fields = {field.html_name: field.value() for form in forms for field in form if field.value() is not None}
    return client.post(url, fields | {name.replace("__", "-"): value for name, value in changes.items()})


@pytest.fixture
def manager_client(client, owner):
    client.force_login(owner)
    return client


def test_a_new_layer_under_review_reopens_gold_sentences(manager_client, corpus, teammate):
    submit_answers(corpus, teammate, validate=True)
    save_settings(manager_client, corpus, layers=["tag", "lemma"])
    assert not get_rows(corpus)[0].is_gold


def test_the_settings_page_offers_the_reviewable_layers_of_the_registry(manager_client, corpus, monkeypatch):
    monkeypatch.setitem(LAYERS, "entity", LayerSpec(name="entity", label="entity"))
    form = manager_client.get(f"/corpora/{corpus.pk}/settings/").context["form"]
    layer_names = [name for name, _label in form.fields["layers"].choices]
    assert layer_names == ["tag", "lemma", "feats", "gloss", "correct_form", "sense", "links", "entity"]
    save_settings(manager_client, corpus, layers=["tag", "entity"])
    assert "Under review: tag, entity" in manager_client.get(corpus.get_absolute_url()).text


def test_a_manager_adds_a_tag_with_its_key(manager_client, corpus):
    save_settings(manager_client, corpus, form__17__name="ADP+DET", form__17__upos="ADP", form__17__key="z")
    assert manager_client.get(f"/sentences/{get_rows(corpus)[0].pk}/").context["setup"]["tags"]["z"] == "ADP+DET"


@pytest.mark.parametrize(
    ("changes", "expected_error"),
    [
        ({"form__1__key": "n"}, "two tags"),
        ({"language": "not a code"}, "not a code"),
        ({"name": "Taken"}, "named “Taken”"),
    ],
)
def test_invalid_settings_are_rejected_with_an_error_message(manager_client, corpus, changes, expected_error):
    make_corpus(["a"], name="Taken")
    assert expected_error in save_settings(manager_client, corpus, **changes).text
    assert Corpus.objects.values_list("name", "language", "tagset").get(pk=corpus.pk) == ("Occitan", "oc", [])


def test_switching_to_xpos_takes_the_files_own_tags(manager_client, members):
    corpus = make_corpus([Sentence([Token(1, "can", upos="NOUN", xpos="Nc")])], members=members)
    save_settings(manager_client, corpus, tag_column="xpos")
    assert Corpus.objects.get().upos_by_tag == {"Nc": "NOUN"}


def test_the_column_is_fixed_once_a_word_is_judged(manager_client, corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    save_settings(manager_client, corpus, tag_column="xpos")
    assert Corpus.objects.get().tag_column == "upos"


def test_the_empty_site_offers_the_sample(client, admin):
    client.force_login(admin)
    assert "Try the sample" in client.get("/").text
    assert "Picard sample" in client.post("/sample/", follow=True).text


def test_the_concordance_resumes_from_the_middle_of_a_sentence(manager_client, members):
    corpus = make_corpus(["a a a"] * 20, members=members)
    first = manager_client.get(f"/corpora/{corpus.pk}/words/?form=a").context
    second = manager_client.get(f"/corpora/{corpus.pk}/words/?{first['next_page']}").context
    assert (len(first["lines"]), len(second["lines"]), second["next_page"]) == (50, 10, None)


@pytest.mark.parametrize("path", ["queue/?queue=nonsense", "words/?document=x", "words/?after=99999999999999999999"])
def test_a_malformed_query_is_rejected(manager_client, corpus, path):
    assert manager_client.get(f"/corpora/{corpus.pk}/{path}").status_code == 400


@pytest.mark.parametrize("sentence_count", [3, 300])
def test_reviewing_takes_the_same_queries_at_any_size(
    client, members, teammate, django_assert_max_num_queries, sentence_count
):
    corpus = make_corpus([f"Lo/DET can{number}/NOUN" for number in range(sentence_count)], members=members)
    client.force_login(teammate)
    pk = get_rows(corpus)[1].pk
    with django_assert_max_num_queries(17):
        assert client.get(f"/api/corpora/{corpus.pk}/next/?after={pk}").status_code == 200
    submission = {
        "sentence": pk,
        "text_version": 1,
        "version": 0,
        "replies": [{"token": 1, "layer": "tag", "value": "X"}],
    }
    # Ten of these update the answer memory, and look for the models that a corrected tag runs again.
    with django_assert_max_num_queries(32):
        response = client.post(
            f"/api/corpora/{corpus.pk}/judgements/", {"submissions": [submission]}, "application/json"
        )
    assert response.json()["sheet"]["version"] == 1


def test_a_save_returns_the_document_context_only_if_it_finishes_the_sentence(client, members, teammate):
    corpus = make_corpus(["Un/NUM", "Lo/DET can/NOUN", "Tres/NUM"], members=members)
    client.force_login(teammate)
    pk = get_rows(corpus)[1].pk

    def save_tag(token):
        replies = [{"token": token, "layer": "tag", "value": "X"}]
        body = {"submissions": [{"sentence": pk, "text_version": 1, "version": token - 1, "replies": replies}]}
        return client.post(f"/api/corpora/{corpus.pk}/judgements/", body, "application/json").json()["sheet"]

    assert "surroundings" not in save_tag(1)
    expected = {"number": 2, "sentences": 3, "percent": 50, "before": ["", "Un"], "after": ["", "Tres"]}
    assert save_tag(2)["surroundings"] == expected
