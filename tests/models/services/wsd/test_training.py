"""Which data a sense classifier is trained on, and the suggestions that it stores."""

import pytest
from msgspec.structs import replace

from corpora.exceptions import UserError
from corpora.models import Corpus
from corpora.sample import load_sample
from corpora.services.sentences import add_sentences
from models.common.metrics import Score
from models.services.training import rescore_version
from models.services.wsd.component import SENSE_CLASSIFIER
from models.services.wsd.dataset import read_examples
from models.services.wsd.wordnet_examples import import_wordnet_examples
from tests.models.wsd import toy_wordnet
from tests.support.factories import get_displayed_values, get_rows, make_corpus, make_sentence, submit_answers
from tests.support.training import train_senses


def make_sense_corpus(lines, name="More", **settings):
    return make_corpus(lines, name=name, language="fr", **{"layers": ["sense"]} | settings)


def read_training_labels(corpus, **options):
    """Return (synset id, whether it is gold) for each training instance of `corpus`."""
    chunks = read_examples(corpus, **options).train
    return [(instance.senses[0], instance.is_gold) for chunk in chunks for instance in chunk.instances]


def get_suggested_senses(corpus, index=0):
    suggestions = get_rows(corpus)[index].suggestions.get("sense", {})
    return {token_id: suggestion.value for token_id, suggestion in suggestions.items()}


def train_french(**options):
    return train_senses("fr", **{"recipe": "light"} | options)


def test_a_correction_is_trained_on_as_gold_and_a_rejected_sense_is_dropped(members, owner):
    corpus = make_sense_corpus([toy_wordnet.MUDDY], members=members)
    submit_answers(corpus, owner, {2: toy_wordnet.BANK, 6: "bad-translation"}, layer="sense")
    assert read_training_labels(corpus) == [(toy_wordnet.BANK, True)]


def test_a_sense_that_one_blind_judge_rejected_is_dropped_before_there_is_gold(members, teammate):
    corpus = make_sense_corpus([toy_wordnet.MUDDY], members=members, quorum=2)
    submit_answers(corpus, teammate, {2: ""}, layer="sense")
    assert read_training_labels(corpus) == [(toy_wordnet.RIVER, False)]


def test_gold_only_excludes_unreviewed_senses(french_corpus, owner):
    with pytest.raises(UserError, match="--as gold"):
        train_french(gold_only=True)
    submit_answers(french_corpus, owner, {2: toy_wordnet.SHORE}, layer="sense")
    assert [(source.size, source.role) for source in train_french(gold_only=True).sources] == [(1, "gold")]


def test_names_unresolved_keys_and_excluded_sentences_are_not_trained_on(db):
    sentence = make_sentence(f"Dupont/PROPN/group/{toy_wordnet.BANK} such/ADJ")
    sentence.tokens = [
        replace(sentence.tokens[0], misc="pn=group"),
        replace(sentence.tokens[1], sense_keys="such%5:00:01::"),
    ]
    corpus = make_sense_corpus([sentence, toy_wordnet.RICH], trusted=True)
    corpus.sentences.filter(position=1).update(is_excluded=True)
    assert read_training_labels(corpus) == []


def test_a_model_never_learns_from_its_own_suggestions(french_corpus):
    raw_corpus = make_sense_corpus(["une/DET banque/NOUN"])
    train_french()
    assert get_suggested_senses(raw_corpus)
    assert read_training_labels(raw_corpus) == []


def test_test_sentences_are_scored_beside_the_baseline_and_never_trained_on(french_corpus):
    make_sense_corpus(
        [f"{toy_wordnet.MUDDY} ici/ADV", f"{toy_wordnet.RICH} ici/ADV", f"zut/NOUN/zut/{toy_wordnet.FISH}"],
        trusted=True,
        split="test",
    )
    version = train_french()
    assert (version.scores["test"], version.scores["baseline"]) == (Score(4, 5), Score(3, 5))
    assert "zut#n" not in SENSE_CLASSIFIER.load_model(version).inventory.rows


def test_a_version_is_rescored_on_test_sentences_that_came_later(french_corpus):
    version = train_french()
    with pytest.raises(UserError, match="no gold test sentences"):
        rescore_version(version)
    make_sense_corpus(
        [f"{toy_wordnet.MUDDY} ici/ADV", f"{toy_wordnet.RICH} ici/ADV", f"zut/NOUN/zut/{toy_wordnet.FISH}"],
        trusted=True,
        split="test",
    )
    rescore_version(version)
    version.refresh_from_db()
    assert version.scores["test"] == Score(4, 5)


def test_a_version_that_is_worse_on_the_test_sentences_is_not_activated(french_corpus):
    make_sense_corpus(
        [f"{toy_wordnet.MUDDY} ici/ADV", f"{toy_wordnet.RICH} ici/ADV"] * 30, "Test", trusted=True, split="test"
    )
    first = train_french()
    mislabelled_corpus = make_sense_corpus(
        [
            toy_wordnet.MUDDY.replace(toy_wordnet.RIVER, toy_wordnet.FISH),
            toy_wordnet.RICH.replace(toy_wordnet.MONEY, toy_wordnet.LOAN),
        ]
        * 20,
        trusted=True,
    )
    assert not train_french(corpora=[mislabelled_corpus]).is_active
    assert get_rows(french_corpus)[0].suggestions["sense"][2].origin == first.origin


def test_a_corpus_kept_out_of_training_is_neither_read_nor_accepted_by_name(french_corpus):
    excluded_corpus = make_sense_corpus([toy_wordnet.MUDDY], use_for_training=False)
    assert [source.name for source in train_french().sources] == ["French"]
    with pytest.raises(UserError, match="kept out"):
        train_french(corpora=[excluded_corpus])


def test_retraining_changes_a_suggestion_and_keeps_the_corrections(french_corpus, members, owner):
    raw_corpus = make_sense_corpus(["la/DET souris/NOUN"] * 4, members=members)
    train_french()
    other_sense = ({toy_wordnet.RODENT, toy_wordnet.DEVICE} - {get_suggested_senses(raw_corpus, 3)[2]}).pop()
    for index in range(3):
        submit_answers(raw_corpus, owner, {2: other_sense}, layer="sense", index=index, validate=True)
    train_french()
    assert get_suggested_senses(raw_corpus, 3) == {2: other_sense}
    corrected = get_displayed_values(raw_corpus, owner, layer="sense")[1]
    assert (corrected.value, corrected.state) == (other_sense, "gold")


def test_no_sense_is_suggested_for_a_function_word_or_inside_a_span(french_corpus):
    sentence = make_sentence(f"le/DET taux/NOUN/taux/{toy_wordnet.RATE} d'/ADP intérêt/NOUN")
    sentence.tokens[1].span = (3, 4)
    corpus = make_sense_corpus([sentence])
    train_french()
    assert get_suggested_senses(corpus) == {2: f"{toy_wordnet.RATE}|3,4"}


def test_beside_imported_senses_only_a_likely_one_is_added(french_corpus):
    corpus = make_sense_corpus([f"souris/NOUN rivière/NOUN argent/NOUN/argent/{toy_wordnet.MONEY}", "souris/NOUN"])
    train_french()
    assert get_suggested_senses(corpus) == {2: toy_wordnet.RIVER, 3: toy_wordnet.MONEY}
    assert len(get_rows(corpus)[1].suggestions["sense"][1].alternatives) == 1


def test_the_model_disputes_an_imported_sense_only_with_evidence_in_the_context(french_corpus):
    lines = [f"souris/NOUN/souris/{sense}" for sense in (toy_wordnet.RODENT, toy_wordnet.DEVICE)]
    without_context = make_sense_corpus(lines, use_for_training=False)
    with_context = make_sense_corpus([f"{lines[0]} ordinateur/NOUN"], "With context", use_for_training=False)
    train_french()
    assert [
        get_suggested_senses(without_context)[1],
        get_suggested_senses(without_context, 1)[1],
        get_suggested_senses(with_context)[1],
    ] == [toy_wordnet.RODENT, toy_wordnet.DEVICE, toy_wordnet.DEVICE]


def test_a_corpus_that_does_not_review_senses_gets_none(french_corpus):
    corpus = make_sense_corpus(["une/DET banque/NOUN"], layers=["tag"])
    train_french()
    assert get_suggested_senses(corpus) == {}


@pytest.mark.parametrize("language", ["fr", "en"])
def test_the_sample_trains_offline_on_its_own_wordnet(db, language):
    load_sample()
    version = train_senses(language, sample=True)
    assert (version.recipe, version.is_active, version.sample) == ("light", True, True)
    assert version.scores["test"].percent > 70


def test_no_real_model_is_trained_on_the_sample(wordnet):
    load_sample()
    with pytest.raises(UserError, match="no senses to learn from"):
        train_french()


def test_training_names_what_is_missing(db):
    with pytest.raises(UserError, match="fetch wordnet"):
        train_french()
    with pytest.raises(UserError, match="naive-bayes, maxent"):
        train_french(recipe="svm")


def test_wordnets_examples_become_a_corpus_to_project(wordnet):
    import_wordnet_examples()
    corpus = Corpus.objects.get(name="wordnet-examples", language="en", use_for_training=False)
    assert [token.sense for row in get_rows(corpus) for token in row.content.tokens if token.sense] == [
        toy_wordnet.SHORE,
        toy_wordnet.RATE,
    ]
    with pytest.raises(UserError, match="already"):
        import_wordnet_examples()


def test_the_sample_of_a_large_corpus_includes_its_judged_documents(french_corpus, teammate, monkeypatch):
    for name in "abc":
        add_sentences(
            french_corpus.documents.create(name=name, is_published=True),
            [make_sentence(toy_wordnet.LINES[0])],
            splits=["train"],
        )
    submit_answers(french_corpus, teammate, layer="sense", validate=True, index=len(toy_wordnet.LINES) + 1)
    monkeypatch.setattr("models.services.wsd.dataset.MAX_TOKEN_COUNT", 1)
    assert read_training_labels(french_corpus)
    assert all(is_gold for _sense, is_gold in read_training_labels(french_corpus))
