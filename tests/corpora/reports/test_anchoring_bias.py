"""The anchoring bias report."""

from corpora.reports import anchoring_bias
from tests.support.factories import get_rows, make_corpus, submit_answers


def test_the_report_compares_annotations_with_the_suggestion_shown_and_hidden(members, owner, teammate):
    corpus = make_corpus([f"la/DET mot{number}/NOUN" for number in range(30)], members=members, control_percent=50)
    for index, row in enumerate(get_rows(corpus)):
        # Without a suggestion the annotator tags "la" as a pronoun, but accepts any suggestion that is displayed.
        submit_answers(corpus, teammate, {1: "PRON", 2: "NOUN"} if row.is_control else {}, index=index, validate=True)
    bias = anchoring_bias.measure_anchoring_bias(corpus, corpus.get_viewer(owner), "tag")
    assert (bias.shown.value, bias.hidden.value, bias.difference) == (1, 0.5, 0.5)
    assert bias.shown.sentence_count + bias.hidden.sentence_count == 30
