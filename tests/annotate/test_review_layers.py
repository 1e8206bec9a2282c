"""A layer that is only added to the registry appears on the review screen and in the concordance."""

import pytest
from django.urls import reverse

from annotate.review.shortcuts import list_tag_keys
from corpora.core.layers import LAYERS, LayerSpec
from tests.support.factories import get_displayed_values, get_rows, make_corpus, submit_answers


@pytest.fixture
def corpus(client, monkeypatch, members, teammate):
    spec = LayerSpec(name="entity", label="entity", pattern="[A-Z]+", shortcut="Y", allows_empty=False)
    monkeypatch.setitem(LAYERS, spec.name, spec)
    client.force_login(teammate)
    return make_corpus(["Pau canta", "Pau parla"], members=members, layers=["entity"])


def test_the_screen_has_the_layers_description_command_and_input(client, corpus):
    response = client.get(get_rows(corpus)[0].get_absolute_url())
    setup = response.context["setup"]
    description = setup["layer_specs"][-1]
    assert (description["name"], description["pattern"], description["allows_empty"]) == ("entity", "[A-Z]+", False)
    assert setup["commands"]["Y"] == "entity"
    assert "entity" in setup["sheet"]["words"][0]["cells"]
    assert '<input name="entity"' in response.text
    assert {"X", "Y"}.intersection(list_tag_keys()) == {"X"}


def test_lookups_return_the_layers_values(client, corpus, teammate):
    submit_answers(corpus, teammate, {1: "PER"}, layer="entity")
    assert client.get(reverse("api-completions", args=[corpus.pk]), {"layer": "entity"}).json() == ["PER"]
    usage = client.get(reverse("api-usage", args=[get_rows(corpus)[1].pk, 1]), {"layer": "entity"}).json()
    assert usage["values"] == [{"value": "PER", "gold": 1, "unreviewed": 0}]


def test_the_concordance_validates_the_layer_and_skips_empty_values(client, corpus, teammate):
    url = f"{reverse('concordance', args=[corpus.pk])}?form=Pau&layer=entity"
    first, second = (line.displayed_item for line, _sense, _choice in client.get(url).context["lines"])
    form_data = {"tick": [1, 2], "shown-1": first, "value-1": "PER", "shown-2": second, "value-2": ""}
    response = client.post(url, form_data, headers={"HX-Request": "true"})
    assert response.json() == {"message": "1 word validated. 1 word has no entity, and was skipped."}
    assert get_displayed_values(corpus, teammate, layer="entity")[0].value == "PER"


@pytest.mark.parametrize("url_name", ["concordance", "api-completions"])
def test_a_layer_of_token_ids_is_rejected_with_the_valid_layers(client, corpus, url_name):
    response = client.get(reverse(url_name, args=[corpus.pk]), {"layer": "links"})
    assert response.status_code == 400
    assert "tag, lemma, feats, gloss, correct_form, sense" in response.text
