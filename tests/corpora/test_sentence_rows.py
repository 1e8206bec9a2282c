"""How `SentenceRow` loads its judgements."""

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.models import SentenceRow
from tests.support.factories import get_rows, submit_answers


def test_a_row_from_a_plain_query_loads_its_judgements(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    view = SentenceRow.objects.get(pk=get_rows(corpus)[0].pk).get_view(SYSTEM_VIEWER)
    assert view.get_gold(view.tokens[2], "tag") == "PRON"


def test_iterating_over_views_runs_no_query_for_each_row(corpus, teammate, django_assert_num_queries):
    submit_answers(corpus, teammate, validate=True)
    # The ids, the rows, their corpus and their judgements.
    with django_assert_num_queries(4):
        assert [view.is_gold for _row, view in corpus.sentences.iter_views(SYSTEM_VIEWER)] == [True, False, False]
