"""Projecting again: onto the words that an edit changed, and onto the documents that nobody has reviewed."""

from io import StringIO
from pathlib import Path
from threading import Event

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora.core.retokenization import Retokenizer
from corpora.core.tokenizers import tokenize
from corpora.formats.wordnet import Synset
from corpora.imports.lexicons import install_wordnet
from corpora.models import Corpus
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from corpora.review.undo import undo_change
from models.models import ModelVersion
from models.projection.corrections import Corrections
from models.projection.evidence import SenseFrequencies
from models.projection.model import ProjectionModel
from models.projection.reprojection import reproject_new_tokens
from models.services.projection.lexicons import ProjectionLexicons
from models.services.projection.pipeline import ProjectionConfig, project_corpus
from models.services.projection.reprojection import apply_reviews
from tests.support.factories import export_conllu, get_rows, make_translated_sentence, submit_answers
from tests.support.format_io import write_file
from tests.support.parallel_data import NOUNS, make_source
from tests.support.training import train_senses

DOG = NOUNS["dog"][1]
CAT = NOUNS["cat"][1]
WOLF = "02114100-n"
COST = "13275847-n"
UNDUE = "01533974-a"


def project_fables(tmp_path, members, first_line="", **settings):
    """The first sentence translates "the black dog sees a cat ."."""
    source, lines = make_source(**settings)
    path = write_file(tmp_path, "\n".join([first_line or lines[0], *lines[1:]]), "french.txt")
    corpus = project_corpus(source=source, name="French", language="fr", config=ProjectionConfig("f", path))
    for user, role in members.items():
        corpus.memberships.create(user=user, role=role)
    return corpus


def post_edit(client, user, corpus, kind, typed, token=0):
    """Return the first sentence's stored tokens after the edit."""
    row = get_rows(corpus)[0]
    edit = {"kind": kind, "typed": typed, "token": token}
    edit |= {"text_version": row.text_version, "version": row.get_judgement_version(user.pk)}
    client.force_login(user)
    assert client.post(f"/api/sentences/{row.pk}/edits/", {"edit": edit}, "application/json").status_code == 200
    return get_rows(corpus)[0].content.tokens


@pytest.mark.parametrize("aligner_state", ["saved", "absent", "damaged"])
def test_rule_12_retyped_words_are_projected_again_and_undo_restores_the_old_ones(
    tmp_path, members, owner, client, aligner_state
):
    corpus = project_fables(tmp_path, members, "le sombre toutou voit un chat .")
    if aligner_state == "absent":
        ModelVersion.objects.all().delete()
    elif aligner_state == "damaged":
        Path(ModelVersion.objects.get().file.path).write_bytes(b"damaged")
    before = get_rows(corpus)[0].content
    exported = export_conllu(corpus, "all")
    tokens = post_edit(client, owner, corpus, "retype", "le chien noir voit un chat .")
    assert [(token.lemma, token.upos, token.links, token.sense) for token in tokens[1:3]] == [
        ("chien", "NOUN", (3,), DOG),
        ("noir", "ADJ", (2,), ""),
    ]
    assert tokens[1].confidence.keys() == {"tag", "lemma", "links", "sense"} and tokens[3:] == before.tokens[3:]
    undo_change(author=owner, corpus=corpus)
    assert (get_rows(corpus)[0].content, export_conllu(corpus, "all")) == (before, exported)


def test_a_sense_reaches_a_new_word_that_the_aligner_has_never_seen(tmp_path, members, owner, client):
    corpus = project_fables(tmp_path, members)
    tokens = post_edit(client, owner, corpus, "retype", "le chien noir voit le matou .")
    assert [(token.form, token.sense) for token in tokens if token.sense] == [("chien", DOG), ("matou", CAT)]


def test_contractions_are_split_in_a_translation_and_in_its_correction(tmp_path, members, owner, client):
    corpus = project_fables(tmp_path, members, "le chien noir parle du chat .")
    assert get_rows(corpus)[0].content.forms[4:6] == ["de", "le"]
    text = "Aux champs, le chien noir parle du chat au ."
    tokens = post_edit(client, owner, corpus, "retype", text)
    assert " ".join(token.form for token in tokens) == "À les champs , le chien noir parle de le chat à le ."
    assert get_rows(corpus)[0].content.text == text


def test_a_word_that_the_translation_lacked_gets_the_sense_that_had_no_word(tmp_path, members, owner, client):
    corpus = project_fables(tmp_path, members, "le chien noir voit .")
    tokens = post_edit(client, owner, corpus, "retype", "le chien noir voit un chat .")
    assert [(token.form, token.sense) for token in tokens if token.sense] == [("chien", DOG), ("chat", CAT)]


@pytest.mark.parametrize(("quorum", "expected"), [(1, WOLF), (2, DOG)])
def test_a_reviewed_sense_follows_its_word_unless_it_is_blind(tmp_path, members, owner, client, quorum, expected):
    corpus = project_fables(tmp_path, members)
    Corpus.objects.filter(pk=corpus.pk).update(quorum=quorum)
    corpus.sentences.update(quorum=quorum)
    submit_answers(Corpus.objects.get(pk=corpus.pk), owner, {2: WOLF}, layer="sense")
    tokens = post_edit(client, owner, corpus, "retype", "le gros loup noir voit un chat .")
    assert [token.sense for token in tokens if token.sense] == [expected, CAT]


@given(st.lists(st.sampled_from(["le", "chien", "chat", "de", "garde", "noir", "loup", ","]), min_size=1, max_size=7))
def test_whatever_is_typed_unchanged_tokens_stay_and_no_word_has_two_senses(words):
    target = f"le/DET chien/NOUN/chien/{DOG} de/ADP garde/NOUN voit/VERB Minet/NOUN/chat/{CAT}"
    source = f"the/DET watchdog/NOUN/watchdog/{DOG} sees/VERB cat/NOUN/cat/{CAT}"
    sentence = make_translated_sentence(target, source, {1: [1], 2: [2], 3: [2], 4: [2], 5: [3], 6: [4]})
    sentence.tokens[1] = replace(sentence.tokens[1], span=(3, 4), confidence={"sense": 0.9})
    model = ProjectionModel("en")
    model.add_translations([sentence] * 3)
    lexicons = ProjectionLexicons("fr", [("chien de garde", DOG), ("chat", CAT)], SenseFrequencies())
    retokenizer = Retokenizer(sentence, sentence.tokens, iter(range(7, 99)))
    edited = retokenizer.replace_text(tokenize(" ".join(words), "fr"))
    tokens = reproject_new_tokens(model, lexicons.get_projector(model), edited, sentence.tokens).tokens
    assert [token for token in tokens if token.id < 7] == [token for token in edited.tokens if token.id < 7]
    assert [token.form for token in tokens] == words
    covered_ids = [token_id for token in tokens if token.sense for token_id in (token.id, *token.span)]
    assert len(covered_ids) == len(set(covered_ids)) and set(covered_ids) <= {token.id for token in tokens}


def correct_first_document(corpus, user):
    """In the first document, give "chien" the sense WOLF, and unlink "un"."""
    submissions = []
    for row in get_rows(corpus)[:32]:
        annotations = [AnnotationInput(token.id, "links", "") for token in row.content.tokens if token.form == "un"]
        annotations += [
            AnnotationInput(token.id, "sense", WOLF) for token in row.content.tokens if token.form == "chien"
        ]
        submissions.append(Submission(row.pk, row.text_version, 0, annotations))
    record_judgements(author=user, corpus=corpus, submissions=submissions)


@pytest.mark.parametrize("use_for_training", [True, False])
def test_corrections_reach_only_the_documents_that_nobody_has_reviewed(tmp_path, members, owner, use_for_training):
    corpus = project_fables(tmp_path, members, use_for_training=use_for_training)
    correct_first_document(corpus, owner)
    submit_answers(corpus, owner, {1: "DET"}, index=32)
    before = [row.content for row in get_rows(corpus)]
    assert apply_reviews(corpus) == 2
    after = [row.content for row in get_rows(corpus)]
    assert after[:64] == before[:64]
    tokens = [token for sentence in after[64:] for token in sentence.tokens]
    assert {token.sense for token in tokens if token.form == "chien"} == {WOLF}
    assert {token.sense for token in tokens if token.form == "chat"} == {CAT}
    assert {token.links for token in tokens if token.form == "un"} == {()}


@pytest.mark.parametrize("trigger", ["command", "page"])
def test_the_command_and_the_page_apply_the_corrections(tmp_path, members, owner, client, trigger):
    corpus = project_fables(tmp_path, members)
    correct_first_document(corpus, owner)
    if trigger == "command":
        call_command("train", "aligner", "--lang", "fr", stdout=StringIO(), stderr=StringIO())
    else:
        client.force_login(owner)
        client.post(f"/corpora/{corpus.pk}/reproject/")
    assert WOLF in {token.sense for row in get_rows(corpus)[32:] for token in row.content.tokens}


def test_rule_3_blind_corrections_reach_no_other_document(tmp_path, members, teammate):
    corpus = project_fables(tmp_path, members)
    Corpus.objects.filter(pk=corpus.pk).update(quorum=2)
    corpus.refresh_from_db()
    apply_reviews(corpus)
    correct_first_document(corpus, teammate)
    apply_reviews(corpus)
    tokens = [token for row in get_rows(corpus) for token in row.content.tokens]
    assert WOLF not in {token.sense for token in tokens} and all(token.links for token in tokens if token.form == "un")


def test_a_link_that_reviewers_added_is_added_between_the_same_words_unless_one_is_repeated():
    projected = make_translated_sentence("a dit", "said", {2: [1]})
    corrections = Corrections()
    corrections.add_reviewed_links(projected.tokens[0], replace(projected.tokens[0], links=(1,)), projected.source)
    source = replace(projected, tokens=projected.source)
    assert [link[:2] for link in corrections.correct_links(source, tokenize("il a", "fr"), [])] == [(0, 1)]
    assert corrections.correct_links(source, tokenize("a a", "fr"), []) == []


def test_a_sense_that_had_no_word_skips_the_new_article_that_it_is_linked_to():
    source = f"from/ADP undue/ADJ/undue/{UNDUE} costs/NOUN/cost/{COST}"
    sentence = make_translated_sentence(
        f"contre/ADP les/DET coûts/NOUN/coût/{COST} indus/ADJ", source, {1: [1], 3: [3]}
    )
    model = ProjectionModel("en")
    model.add_translations(
        [make_translated_sentence("contre/ADP des/DET frais/NOUN", source, {1: [1], 2: [2], 3: [3]})] * 9
    )
    model.add_translations([make_translated_sentence("excessifs/ADJ", "excessive/ADJ", {1: [1]})] * 9)
    lexicons = ProjectionLexicons("fr", [("frais", COST)], SenseFrequencies())
    edited = Retokenizer(sentence, sentence.tokens, iter(range(5, 99))).replace_text(
        tokenize("contre des frais excessifs", "fr")
    )
    tokens = reproject_new_tokens(model, lexicons.get_projector(model), edited, sentence.tokens).tokens
    assert [(token.links, token.sense) for token in tokens[1:]] == [((), ""), ((3,), COST), ((2,), UNDUE)]


def test_the_classifier_scores_the_senses_that_corrections_have_changed(tmp_path, members, owner):
    senses = {"wolf": WOLF} | {noun: sense for noun, (_lemma, sense) in NOUNS.items()}
    install_wordnet([Synset(sense, (noun,), f"a {noun}") for noun, sense in senses.items()])
    corpus = project_fables(tmp_path, members)
    train_senses("fr", recipe="light")
    correct_first_document(corpus, owner)
    apply_reviews(corpus)
    items = [(row, token) for row in get_rows(corpus)[32:] for token in row.content.tokens if token.sense == WOLF]
    assert items and all(row.suggestions["sense"][token.id].hint_scores for row, token in items)


@pytest.mark.django_db(transaction=True)
def test_an_edit_is_applied_when_loading_the_aligner_times_out(tmp_path, members, owner, client, settings, monkeypatch):
    corpus = project_fables(tmp_path, members)
    may_load = Event()
    settings.JOBS_EAGER = False
    monkeypatch.setattr("models.services.pipeline.REPROJECTOR_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr("models.services.pipeline.create_reprojector", lambda _corpus: may_load.wait())
    try:
        tokens = post_edit(client, owner, corpus, "retype", "le chien noir voit un matou .")
    finally:
        may_load.set()
    assert (tokens[5].form, tokens[5].sense) == ("matou", CAT)
