"""Concordance queries, and the index that selects their candidate sentences."""

from corpora.search.concordance import ConcordanceQuery, find_hits
from tests.support.factories import make_corpus, submit_answers, submit_edit


def list_hits(corpus, user, **conditions):
    return list(find_hits(corpus, corpus.get_viewer(user), ConcordanceQuery(**conditions)))


def list_positions(corpus, user, **conditions):
    """Return the (sentence position, token index) of each hit."""
    return [(hit.row.position, hit.token_index) for hit in list_hits(corpus, user, **conditions)]


def test_the_concordance_folds_case_and_accents_on_request(members, teammate):
    corpus = make_corpus(["Èra èra era"], members=members)

    def list_forms(**options):
        return [hit.token.form for hit in list_hits(corpus, teammate, form="èra", **options)]

    assert list_forms(ignore_case=False) == ["èra"]
    assert list_forms() == ["Èra", "èra"]
    assert list_forms(ignore_accents=True) == ["Èra", "èra", "era"]
    assert list_forms(ignore_accents=True, ignore_case=False) == ["èra", "era"]


def test_the_index_follows_corrections_and_respellings(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    submit_edit(corpus, teammate, "respell", 2, 'gos" OR *')
    assert list_positions(corpus, teammate, tag="PRON", left='gos" OR *', right_tag="VERB") == [(0, 2)]
    assert list_positions(corpus, teammate, form="can") == []


def test_neighbours_match_only_when_adjacent(members, teammate):
    corpus = make_corpus(["de la vila", "La de la Èra", "la vila de Pau"], members=members)
    assert list_positions(corpus, teammate, form="de", left="la") == [(1, 1)]
    assert list_positions(corpus, teammate, form="la", left="de", right="era", ignore_accents=True) == [(1, 2)]
    assert list_positions(corpus, teammate, left="de", right="vila") == [(0, 1)]
