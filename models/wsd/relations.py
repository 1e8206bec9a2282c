"""WordNet's relations as a matrix, through which a synset shares the glosses of its neighbours."""

from collections.abc import Sequence

from scipy.sparse import csr_array

from corpora.formats.wordnet import Synset
from models.wsd.array_operations import count_columns, count_rows_by_column, normalize_sparse_rows

# A related synset is weighted by its number of relations to this power, so that a hub counts for less.
RELATION_DEGREE_EXPONENT = -0.25


def build_relation_matrix(synsets: Sequence[Synset]) -> csr_array:
    """Return (synset_count, synset_count): the relations of every type, in both directions, with unit rows."""
    indices_by_id = {synset.id: index for index, synset in enumerate(synsets)}
    related_indices = [
        [indices_by_id[target_id] for _symbol, target_id in synset.relations if target_id in indices_by_id]
        for synset in synsets
    ]
    directed = count_columns(related_indices, len(synsets))
    adjacency = (directed + directed.T).sign().tocsr()
    degrees = count_rows_by_column(adjacency) + 1
    return normalize_sparse_rows(adjacency * degrees**RELATION_DEGREE_EXPONENT)
