"""Training, instance detection and ranking, on the toy wordnet."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.document import Sentence, Token
from corpora.exceptions import UserError
from corpora.formats.wordnet import LexiconEntry
from models.wsd.archive import WEIGHTS_KEY, deserialize_classifier, serialize_classifier
from models.wsd.data import DocumentChunk, Instance, Lexicons, split_into_chunks
from models.wsd.ensembles import RECIPE_WEIGHTS, EnsembleWeights, LinearFusion
from models.wsd.format_1_weights import FORMAT_1_WEIGHTS
from models.wsd.scorers.base import ScoreName
from models.wsd.scorers.baselines import extract_baseline_features
from models.wsd.training import fit_classifier
from models.wsd.wordnet_examples import build_example_documents
from tests.models.wsd import toy_wordnet as toy
from tests.models.wsd.toy_wordnet import (
    LEXICONS,
    build_projected_sentence,
    make_chunk,
    make_chunks,
    predict_sense,
    reload_classifier,
)
from tests.support.factories import make_sentence

OFFLINE_RECIPES = ("naive-bayes", "maxent", "light")
FORMS = st.sampled_from(["banque", "souris", "l'", "_", "-"]) | st.text(min_size=1, max_size=6)
TAGS = st.sampled_from(["", "NOUN", "VERB", "ADV", "X"])
PRIOR_ONLY_FUSION = LinearFusion({ScoreName.PRIOR: 1.0})
RETUNED_WEIGHTS = EnsembleWeights(PRIOR_ONLY_FUSION, PRIOR_ONLY_FUSION, PRIOR_ONLY_FUSION)


def fit_french_classifier(chunks, recipe="light"):
    return fit_classifier(chunks, LEXICONS, "fr", recipe)


@cache
def get_classifier(recipe="light"):
    """Return the shared classifier of the toy corpus."""
    return fit_french_classifier(make_chunks(), recipe)


def rank_fixed_chunk(classifier, **options):
    return classifier.rank_senses(make_chunk(make_sentence(toy.MUDDY)), **options)


def find_instance_forms(line, excluded_indices=()):
    """Return the forms of each instance that is detected in `line`, head first."""
    classifier = get_classifier()
    [sentence] = classifier.fill_tags_and_lemmas(DocumentChunk([make_sentence(line)], [])).sentences
    return [
        [sentence.forms[index] for index in (instance.head_index, *instance.span_indices)]
        for instance in classifier.find_instances(sentence, 0, excluded_indices)
    ]


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_the_context_selects_the_sense(recipe):
    assert predict_sense(get_classifier(recipe), toy.MUDDY, 1) == toy.SHORE
    assert predict_sense(get_classifier(recipe), toy.RICH, 1) == toy.BANK


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_a_word_with_no_example_gets_its_sense_from_the_dictionary(recipe):
    assert predict_sense(get_classifier(recipe), "des fromages/NOUN", 1) == toy.CHEESE


def test_the_baseline_features_are_eleven_collocations_and_a_window_of_tags_and_words():
    features = extract_baseline_features(make_sentence("Le chaton blanc/ADJ est très heureux").tokens, 2)
    assert [sum(feature.startswith(prefix) for feature in features) for prefix in "CPW"] == [11, 7, 6]
    assert {"C-1,1 chaton blanc est", "C1,3 est très heureux", "P0 ADJ"} <= set(features)


def test_glosses_distinguish_senses_that_have_no_examples():
    assert predict_sense(get_classifier(), "la/DET souris/NOUN et/CCONJ le/DET fromage/NOUN", 1) == toy.RODENT
    assert predict_sense(get_classifier(), "la/DET souris/NOUN et/CCONJ l'/DET ordinateur/NOUN", 1) == toy.DEVICE


def test_another_sentence_of_the_chunk_can_select_the_sense():
    sentences = [make_sentence("une/DET souris/NOUN"), make_sentence("un/DET ordinateur/NOUN")]
    [ranking] = get_classifier().rank_senses(DocumentChunk(sentences, [Instance(0, 1)]))
    assert ranking[0][0] == toy.DEVICE


def test_a_word_gets_the_candidates_of_a_linked_english_word_that_has_no_sense():
    line = f"poisson/NOUN/poisson argent/NOUN/argent/{toy.MONEY}"
    classifier = fit_french_classifier([make_chunk(build_projected_sentence(line, "fishes/NOUN money/NOUN"))])
    assert predict_sense(classifier, "poisson/NOUN", 0) == toy.FISH


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_a_few_gold_examples_outweigh_many_unreviewed_ones(recipe):
    unreviewed_chunks = make_chunks([f"souris/NOUN/souris/{toy.RODENT}"] * 20)
    gold_chunks = make_chunks([f"souris/NOUN/souris/{toy.DEVICE}"] * 3, is_gold=True)
    classifier = fit_french_classifier(unreviewed_chunks + gold_chunks, recipe)
    assert predict_sense(classifier, "souris/NOUN", 0) == toy.DEVICE


def test_word_lookup_ignores_case_accents_and_separators():
    assert predict_sense(get_classifier(), "RIVIERE/NOUN", 0) == toy.RIVER
    assert predict_sense(get_classifier(), "x/NOUN/Taux_d’intérêt", 0) == toy.RATE


def test_an_unknown_word_gets_a_sense_only_with_guess_unknown():
    assert predict_sense(get_classifier(), "komputer/NOUN", 0) is None
    assert predict_sense(get_classifier(), "komputer/NOUN", 0, guess_unknown=True) == toy.COMPUTER
    assert predict_sense(get_classifier(), "fromage_de_chèvre/NOUN", 0, guess_unknown=True) == toy.CHEESE


def test_instances_are_content_words_and_an_expression_takes_precedence_over_its_words():
    forms = find_instance_forms("le/DET taux/NOUN d'/ADP intérêt/NOUN de la banque .")
    assert forms == [["taux", "d'", "intérêt"], ["banque"]]


def test_no_expression_covers_an_excluded_token():
    assert find_instance_forms("taux/NOUN d'/ADP intérêt/NOUN", excluded_indices={0}) == [["intérêt"]]


def test_a_proper_noun_is_an_instance_only_if_wordnet_lists_it_as_a_name():
    assert find_instance_forms("Souris/PROPN à/ADP Paris/PROPN") == [["Paris"]]
    assert find_instance_forms("Rivière de la Rivière") == [["Rivière"]]


def test_a_frequent_word_that_never_has_a_sense_is_not_an_instance():
    classifier = fit_french_classifier(make_chunks([f"souris/NOUN argent/NOUN/argent/{toy.MONEY}"] * 30))
    instances = classifier.find_instances(make_sentence("souris/NOUN argent/NOUN"), 0)
    assert [instance.head_index for instance in instances] == [1]


def test_training_only_on_senses_that_wordnet_lacks_raises_an_error():
    with pytest.raises(UserError, match="such as 09999999-n, is in the installed WordNet"):
        fit_french_classifier(make_chunks(["zut/NOUN/zut/09999999-n"]))


def test_a_wordnet_example_gets_the_sense_on_the_tokens_of_its_lemma():
    sentences = [sentence for document in build_example_documents(toy.SYNSETS) for sentence in document.sentences]
    tokens = [token for sentence in sentences for token in sentence.tokens if token.sense]
    annotations = [(token.form, token.sense, token.span) for token in tokens]
    assert annotations == [("banks", toy.SHORE, ()), ("rates", toy.RATE, (1,))]


def test_an_english_classifier_is_also_trained_on_wordnet_examples():
    lines = [f"a/DET rich/ADJ bank/NOUN/bank/{toy.BANK}", f"one/NUM wet/ADJ bank/NOUN/bank/{toy.SHORE}"]
    classifier = fit_classifier(make_chunks(lines), Lexicons(toy.SYNSETS, toy.ENGLISH), "en", "light")
    assert predict_sense(classifier, "they fished from the banks/NOUN", 4) == toy.SHORE


@given(st.lists(st.tuples(FORMS, TAGS), min_size=1, max_size=8))
@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_any_instance_gets_descending_probabilities_that_sum_to_less_than_one(recipe, words):
    sentence = Sentence([Token(token_id, form, upos=upos) for token_id, (form, upos) in enumerate(words, 1)])
    chunk = DocumentChunk([sentence], [Instance(0, index) for index in range(len(words))])
    for ranking in get_classifier(recipe).rank_senses(chunk, guess_unknown=True):
        probabilities = [probability for _synset_id, probability in ranking]
        assert probabilities == sorted(probabilities, reverse=True)
        assert 0 < sum(probabilities) < 1


@given(st.integers(0, 2000))
def test_chunks_contain_each_sentence_once(sentence_count):
    indices = list(range(sentence_count))
    assert [index for chunk_slice in split_into_chunks(sentence_count) for index in indices[chunk_slice]] == indices


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_a_reloaded_classifier_gives_identical_rankings(recipe):
    classifier = get_classifier(recipe)
    assert rank_fixed_chunk(reload_classifier(classifier)) == rank_fixed_chunk(classifier)


def test_an_archive_with_out_of_bounds_indices_is_rejected():
    data = serialize_classifier(get_classifier())
    data.arrays["Topics.glosses.indices"] = data.arrays["Topics.glosses.indices"] + 10**6
    with pytest.raises(ValueError, match="indices"):
        deserialize_classifier(data, 2)


def test_retuning_the_weights_changes_new_models_and_not_saved_ones(monkeypatch):
    original_classifier = get_classifier()
    original_rankings = rank_fixed_chunk(original_classifier)
    with monkeypatch.context() as patch:
        patch.setitem(RECIPE_WEIGHTS, "light", RETUNED_WEIGHTS)
        assert rank_fixed_chunk(reload_classifier(original_classifier)) == original_rankings
        retuned_classifier = fit_french_classifier(make_chunks())
        retuned_rankings = rank_fixed_chunk(retuned_classifier)
    assert retuned_rankings != original_rankings
    assert rank_fixed_chunk(reload_classifier(retuned_classifier)) == retuned_rankings


def test_an_archive_without_weights_uses_the_frozen_format_1_weights(monkeypatch):
    data = serialize_classifier(get_classifier())
    del data.values[WEIGHTS_KEY]
    expected_rankings = rank_fixed_chunk(deserialize_classifier(data, 1))
    monkeypatch.setitem(RECIPE_WEIGHTS, "light", RETUNED_WEIGHTS)
    classifier = deserialize_classifier(data, 1)
    assert classifier.weights is FORMAT_1_WEIGHTS["light"]
    assert rank_fixed_chunk(classifier) == expected_rankings


@pytest.mark.parametrize("weights", [{}, {"bilinear": 1.0}])
def test_an_archive_whose_weights_do_not_fit_its_scorers_is_rejected(weights):
    data = serialize_classifier(get_classifier())
    data.values[WEIGHTS_KEY]["english"]["weights"] = weights
    with pytest.raises(ValueError, match=r"valid scores are .*document_topic.*, prior, sentence_topic"):
        deserialize_classifier(data, 2)


def test_a_sole_candidate_is_not_certain_and_less_so_without_examples():
    [[(_synset_id, attested_probability)], [(_synset_id, unseen_probability)]] = get_classifier().rank_senses(
        DocumentChunk([make_sentence("rivière/NOUN fromage/NOUN")], [Instance(0, 0), Instance(0, 1)])
    )
    assert 0 < unseen_probability < attested_probability < 0.95


def assess_hint(line, synset_id, odds=1.0):
    instance = Instance(0, 0, hint_senses=(synset_id,), hint_odds=odds)
    [assessment] = get_classifier().assess_senses(DocumentChunk([make_sentence(line)], [instance]))
    return assessment


def test_a_hint_raises_its_sense_in_the_ranking_but_not_its_reported_probability():
    neutral = assess_hint("souris/NOUN", toy.DEVICE)
    favoured = assess_hint("souris/NOUN", toy.DEVICE, odds=8)
    assert favoured.hint_probability == neutral.hint_probability == pytest.approx(dict(neutral.ranking)[toy.DEVICE])
    assert dict(favoured.ranking)[toy.DEVICE] > neutral.hint_probability
    assert favoured.hint_fit is None


def test_a_hinted_sense_that_is_no_candidate_gets_a_small_probability():
    assert 0 < assess_hint("souris/NOUN", toy.LOAN).hint_probability < 0.05
    assert assess_hint("souris/NOUN", "09999999-n").hint_probability == 0


def test_the_minimum_document_norm_is_saved_with_the_model(monkeypatch):
    expected_rankings = rank_fixed_chunk(get_classifier())
    monkeypatch.setattr("models.wsd.scorers.topic.MIN_DOCUMENT_NORM", 500.0)
    assert rank_fixed_chunk(reload_classifier(get_classifier())) == expected_rankings
    assert rank_fixed_chunk(reload_classifier(fit_french_classifier(make_chunks()))) != expected_rankings


@pytest.mark.parametrize("recipe", OFFLINE_RECIPES)
def test_english_gold_alone_orders_the_senses_of_a_dictionary(recipe):
    for synset_id in (toy.RODENT, toy.DEVICE):
        english_chunks = make_chunks([f"mouse/NOUN/mouse/{synset_id}"] * 5, is_gold=True)
        classifier = fit_classifier([], LEXICONS, "fr", recipe, english_chunks=english_chunks)
        assert predict_sense(classifier, "souris/NOUN", 0) == synset_id


def test_with_no_tags_at_all_short_words_and_english_homographs_are_not_instances():
    english_chunks = make_chunks([f"mouse/NOUN/mouse/{toy.RODENT}"], is_gold=True)
    lexicons = Lexicons(toy.SYNSETS, toy.ENGLISH, [*toy.FRENCH, LexiconEntry("or", toy.MONEY)])
    classifier = fit_classifier([], lexicons, "fr", "light", english_chunks=english_chunks)
    instances = classifier.find_instances(make_sentence("or fish fromage"), 0)
    assert [instance.head_index for instance in instances] == [2]
