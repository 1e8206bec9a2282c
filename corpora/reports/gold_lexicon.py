"""The gold lexicon of a corpus: its reviewed lemmas, each with the forms and values that its occurrences have."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from corpora.core.normalization import fold_case_and_accents
from corpora.core.visibility import Viewer
from corpora.formats.tabular import delimited
from corpora.models import Corpus
from corpora.reports.cache import CachedReport, RowViews, get_gold_viewer, sum_counters


class Variant(NamedTuple):
    """What occurrences of one entry can differ in. A value that is not gold is empty."""

    form: str
    correct_form: str
    feats: str
    gloss: str
    dialect: str


# The fields of `Variant` that are layers.
VARIANT_LAYERS = ("correct_form", "feats", "gloss")

# A lemma and a tag, which is empty if it is not gold.
type EntryKey = tuple[str, str]
# The number of occurrences of each variant. The cache holds plain tuples, which unpickle several times faster.
type VariantCounts = dict[tuple[str, ...], int]
type GoldLexicon = dict[EntryKey, VariantCounts]


def build_gold_lexicon(corpus: Corpus, viewer: Viewer) -> GoldLexicon:
    """Return an entry for each pair of a gold lemma and a tag that `viewer` may see, in alphabetical order."""
    documents = corpus.documents.values_list("pk", "metadata")
    # As an argument of the report, so that editing a document's metadata makes the cached result outdated.
    dialects = {str(pk): metadata["dialect"] for pk, metadata in documents if "dialect" in metadata}
    rows = corpus.sentences.included().with_some_gold()
    return _REPORT.get_result(corpus, rows, get_gold_viewer(corpus, viewer), dialects)


def count_field_values(variant_counts: VariantCounts, field_name: str) -> list[tuple[str, int]]:
    """Return the non-empty values of one field of `Variant`, with their counts, most frequent first."""
    index = Variant._fields.index(field_name)
    counts: Counter[str] = Counter()
    for variant, count in variant_counts.items():
        if variant[index]:
            counts[variant[index]] += count
    return counts.most_common()


def search_lexicon(lexicon: GoldLexicon, text: str) -> list[EntryKey]:
    """Return the entries whose lemma, or a form, spelling or gloss, starts with `text`, ignoring case and accents."""
    if not text:
        return list(lexicon)
    prefix = fold_case_and_accents(text)
    matches = []
    for key, variant_counts in lexicon.items():
        words = {key[0]}
        for variant in map(Variant._make, variant_counts):
            words.update((variant.form, variant.correct_form, variant.gloss))
        if any(fold_case_and_accents(word).startswith(prefix) for word in words):
            matches.append(key)
    return matches


def write_lexicon_csv(lexicon: GoldLexicon, tag_column: str) -> Iterator[str]:
    """Yield a CSV table with a row for each variant of each entry."""
    header = ["lemma", tag_column, *Variant._fields, "frequency"]
    rows = ([*key, *variant, str(count)] for key, counts in lexicon.items() for variant, count in counts.items())
    return delimited.write_rows([header, *rows])


def _count_occurrences(row_views: RowViews, dialects: dict[str, str]) -> Counter[tuple[str, ...]]:
    """Count the tokens that have a gold lemma, by their `EntryKey` followed by the fields of their `Variant`."""
    counts: Counter[tuple[str, ...]] = Counter()
    for row, view in row_views:
        dialect = dialects.get(str(row.document_id), "")
        columns = [view.get_gold_values(layer) for layer in ("lemma", "tag", *VARIANT_LAYERS)]
        for token, lemma, tag, *values in zip(view.tokens, *columns, strict=True):
            if lemma:
                # A capital that the lemma lacks only starts a sentence or a title.
                form = token.form.lower() if lemma.islower() else token.form
                counts[(lemma, tag or "", form, *(value or "" for value in values), dialect)] += 1
    return counts


def _combine_counts(document_counts: list[Counter[tuple[str, ...]]]) -> GoldLexicon:
    lexicon: GoldLexicon = {}
    for (lemma, tag, *variant), count in sum_counters(document_counts).most_common():
        lexicon.setdefault((lemma, tag), {})[tuple(variant)] = count
    return dict(sorted(lexicon.items(), key=lambda item: (fold_case_and_accents(item[0][0]), item[0])))


_REPORT = CachedReport("gold-lexicon", _count_occurrences, _combine_counts)
