"""The wordnet publishes a sense only under a reviewed lemma, the same one as the CoNLL-U export."""

import pytest
from django.urls import reverse

from corpora.core.layers import EXPRESSION_LEMMA
from corpora.formats import read_documents
from corpora.imports.lexicons import install_wordnet
from corpora.review import queues
from corpora.review.undo import undo_change
from tests.models.wsd.toy_wordnet import BANK, RATE, SYNSETS
from tests.support.factories import (
    export_conllu,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_sentence,
    submit_answers,
    submit_edit,
)

BANK_LINE = f"Les/DET/le banques/NOUN/banque/{BANK}"


@pytest.fixture(autouse=True)
def sign_in_owner(client, owner):
    install_wordnet(SYNSETS)
    client.force_login(owner)


def make_expression(head_lemma="élection"):
    sentence = make_sentence(f"élections/NOUN/{head_lemma}/{RATE} primaires/ADJ/primaire ouvertes/ADJ/ouvert")
    sentence.tokens[0].span = (2,)
    return sentence


def make_french_corpus(sentences, members, **settings):
    return make_corpus(sentences, members=members, name="French", language="fr", layers=["sense"], **settings)


def get_published_lemmas(client):
    """Return the lemmas of the wordnet page, after checking that both downloads have the same ones."""
    lemmas = [entry.lemma for entry, _, _ in client.get(reverse("wordnet", args=["fr"])).context["rows"]]
    omw_lines = client.get(reverse("wordnet-omw", args=["fr"])).text.splitlines()
    assert [line.split("\t")[2] for line in omw_lines if not line.startswith("#")] == lemmas
    assert client.get(reverse("wordnet-lmf", args=["fr"])).text.count("<Lemma ") == len(lemmas)
    return lemmas


def count_queued_sentences(corpus, user):
    return queues.get_queue_sentences(corpus, corpus.get_viewer(user), queues.Queue("lemmas")).count()


def test_rule_11_a_sense_is_published_once_its_lemma_is_reviewed(client, members, owner):
    corpus = make_french_corpus([BANK_LINE], members)
    submit_answers(corpus, owner, layer="sense", validate=True)
    assert get_published_lemmas(client) == []
    assert f"banques\t_\t_\t_\t_\t_\t_\t_\tSynset={BANK}" in export_conllu(corpus)

    submit_answers(corpus, owner, {2: "banque"}, layer="lemma")
    assert get_published_lemmas(client) == ["banque"]
    assert "banques\tbanque\t" in export_conllu(corpus)

    undo_change(author=owner, corpus=corpus)
    assert get_published_lemmas(client) == []


def test_senses_without_a_reviewed_lemma_are_counted_and_queued(client, members, owner):
    corpus = make_french_corpus([BANK_LINE] * 3, members)
    submit_answers(corpus, owner, {2: "bad-translation"}, layer="sense", validate=True)
    submit_answers(corpus, owner, layer="sense", validate=True, index=1)
    queue_url = f"{reverse('queue', args=[corpus.pk])}?queue=lemmas"
    assert f'"{queue_url}">Review 1 sentence in French' in client.get(reverse("wordnet", args=["fr"])).text
    assert client.get(queue_url).url.startswith(get_rows(corpus)[1].get_absolute_url())
    results = client.get(f"/api/corpora/{corpus.pk}/sentences/?queue=lemmas").json()["results"]
    assert [result["id"] for result in results] == [get_rows(corpus)[1].pk]

    submit_answers(corpus, owner, {2: "banque"}, layer="lemma", index=1)
    assert count_queued_sentences(corpus, owner) == 0


@pytest.mark.parametrize("trusted", [False, True])
def test_rule_11_an_expression_lemma_is_never_composed_from_its_words(client, members, owner, trusted):
    corpus = make_french_corpus([make_expression()], members, trusted=trusted)
    submit_answers(corpus, owner, {1: "élection", 2: "primaire"}, layer="lemma", validate=True)
    assert (get_published_lemmas(client), count_queued_sentences(corpus, owner)) == ([], 1)

    submit_answers(corpus, owner, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA)
    assert (get_published_lemmas(client), count_queued_sentences(corpus, owner)) == (["élection primaire"], 0)
    assert "SenseSpan=2|ExpressionLemma=élection primaire" in export_conllu(corpus)


def test_rule_11_a_gold_file_gives_only_the_lemmas_that_it_contains(client, members, owner):
    corpus = make_french_corpus(
        [BANK_LINE, make_expression("élection_primaire"), f"rives/NOUN//{BANK}"], members, trusted=True
    )
    assert (get_published_lemmas(client), count_queued_sentences(corpus, owner)) == (["banque", "élection primaire"], 1)


def test_an_exported_expression_lemma_is_gold_when_imported(client, members, owner, tmp_path):
    corpus = make_french_corpus([make_expression()], members)
    submit_answers(corpus, owner, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA, validate=True)
    path = tmp_path / "french.conllu"
    path.write_text(export_conllu(corpus), encoding="utf-8")
    corpus.documents.update(is_published=False)
    [document] = read_documents(path)
    copy = make_corpus(document.sentences, members=members, language="fr", layers=["sense"], trusted=True)
    assert get_published_lemmas(client) == ["élection primaire"]

    submit_answers(copy, owner, {1: f"{RATE}|2,3"}, layer="sense")
    assert get_published_lemmas(client) == []
    assert "ExpressionLemma" not in export_conllu(copy) + export_conllu(copy, "all")


def test_rule_11_an_expression_lemma_applies_only_to_the_span_that_was_reviewed(client, members, owner, teammate):
    corpus = make_french_corpus([make_expression()], members)
    submit_answers(corpus, owner, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA, validate=True)
    submit_answers(corpus, teammate, {1: f"{RATE}|2,3"}, layer="sense")
    assert (get_published_lemmas(client), count_queued_sentences(corpus, owner)) == ([], 1)
    assert get_displayed_values(corpus, owner, layer=EXPRESSION_LEMMA)[0].state == "empty"

    submit_answers(corpus, teammate, {1: "élection primaire ouverte|2,3"}, layer=EXPRESSION_LEMMA)
    assert get_published_lemmas(client) == ["élection primaire ouverte"]


@pytest.mark.parametrize("token_id", [1, 2])
def test_rule_11_replacing_a_word_of_an_expression_withdraws_its_lemma(client, members, owner, token_id):
    corpus = make_french_corpus([make_expression()], members)
    submit_answers(corpus, owner, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA, validate=True)
    submit_edit(corpus, owner, "respell", token_id, "générales")
    assert get_published_lemmas(client) == []
    assert "élection primaire" not in export_conllu(corpus, "all")

    undo_change(author=owner, corpus=corpus)
    assert get_published_lemmas(client) == ["élection primaire"]


def test_an_expression_lemma_follows_its_words_into_a_merged_sentence(client, members, owner):
    corpus = make_french_corpus(["Voici/VERB les/DET", make_expression()], members)
    submit_answers(corpus, owner, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA, validate=True, index=1)
    submit_edit(corpus, owner, "merge-sentences")
    assert get_published_lemmas(client) == ["élection primaire"]


def test_an_expression_that_was_reviewed_as_having_no_lemma_leaves_the_queue(client, members, owner):
    corpus = make_french_corpus([make_expression()], members)
    submit_answers(corpus, owner, {1: "|2"}, layer=EXPRESSION_LEMMA, validate=True)
    assert (get_published_lemmas(client), count_queued_sentences(corpus, owner)) == ([], 0)


def test_rule_11_a_blind_expression_lemma_needs_the_quorum(client, members, teammate, colleague):
    corpus = make_french_corpus([make_expression()], members, quorum=2)
    submit_answers(corpus, teammate, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA, validate=True)
    submit_answers(corpus, colleague, layer="sense", validate=True)
    assert get_published_lemmas(client) == []
    assert get_displayed_values(corpus, colleague, layer=EXPRESSION_LEMMA)[0].state == "empty"
    assert (count_queued_sentences(corpus, teammate), count_queued_sentences(corpus, colleague)) == (0, 1)

    submit_answers(corpus, colleague, {1: "élection primaire|2"}, layer=EXPRESSION_LEMMA)
    assert get_published_lemmas(client) == ["élection primaire"]


def test_rule_11_a_new_sense_takes_its_part_of_speech_from_gold_alone(client, members, owner):
    corpus = make_french_corpus([BANK_LINE], members)
    submit_answers(corpus, owner, {2: "new:a data bank"}, layer="sense")
    submit_answers(corpus, owner, {2: "banque"}, layer="lemma")
    url = reverse("wordnet", args=["fr"])
    assert client.get(url).context["rows"][0][0].word_class == "u"
    submit_answers(corpus, owner, {2: "NOUN"})
    assert client.get(url).context["rows"][0][0].word_class == "n"
