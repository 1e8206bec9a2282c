"""The classifier's scores of a projected sense, which its confidence depends on."""

from tests.models.wsd import toy_wordnet
from tests.support.factories import get_rows, make_corpus, make_translated_sentence, submit_answers
from tests.support.training import train_senses


def test_a_projected_sense_gets_the_classifiers_probability_and_keeps_it_once_it_is_judged(
    french_corpus, members, owner
):
    sense = toy_wordnet.RODENT
    sentence = make_translated_sentence(f"souris/NOUN/souris/{sense}", f"mouse/NOUN/mouse/{sense}", {1: [1]})
    sentence.tokens[0].confidence = {"sense": 0.7}
    corpus = make_corpus([sentence] * 4, members=members, name="Projected", language="fr", layers=["sense"])

    def train_and_read_scores():
        train_senses("fr")
        return [row.suggestions["sense"][1].hint_scores for row in get_rows(corpus)]

    [probability] = train_and_read_scores()[0]
    for index in range(3):
        submit_answers(corpus, owner, {1: toy_wordnet.DEVICE}, layer="sense", index=index)
    *judged_scores, [new_probability] = train_and_read_scores()
    assert judged_scores == [(probability,)] * 3 and new_probability < probability
