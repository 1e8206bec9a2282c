"""Building an `AnnotationProjector` from a saved model and the installed wordnets."""

from collections.abc import Iterable

from django.db.models import Q

from corpora.core.document import Sentence
from corpora.core.senses import get_synset_ids
from corpora.lexicons import queries
from corpora.models import EntryRow
from corpora.models.lexicon import LexiconKind
from models.lemmatization.dictionary import WordnetIndex, lemmatize_form
from models.projection.annotations import AnnotationProjector, GoldLemmas
from models.projection.corrections import Corrections
from models.projection.evidence import SenseFrequencies
from models.projection.model import ProjectionModel


class ProjectionLexicons:
    """The senses of `language`, as (lemma, synset id), and the English frequencies that projection into it consults."""

    def __init__(self, language: str, senses: Iterable[tuple[str, str]], frequencies: SenseFrequencies) -> None:
        self.language = language
        self.senses = list(senses)
        self.frequencies = frequencies
        self._projector: AnnotationProjector | None = None
        self._reviewed_data: tuple[Corrections, GoldLemmas] | None = None

    def get_projector(self, model: ProjectionModel) -> AnnotationProjector:
        """Return a projector with a new copy of the tag counts of `model`, and its validated senses in the wordnet.

        Indexing a wordnet is slow, so the previous projector is reused if `model` has the same reviewed data.
        """
        reviewed_data = (model.corrections, model.gold_lemmas)
        if self._projector is None or reviewed_data != self._reviewed_data:
            wordnet = WordnetIndex([*self.senses, *model.corrections.list_validated_senses()])
            self._projector = AnnotationProjector(self.language, wordnet, self.frequencies, *reviewed_data)
        self._reviewed_data = reviewed_data
        self._projector.tag_projector.counts = model.tag_counts.copy()
        return self._projector


def read_all_lexicons(language: str, sample: bool) -> ProjectionLexicons:
    senses = ((sense.lemma, sense.synset) for sense in queries.iterate_senses(language, sample))
    english_entries = EntryRow.objects.filter(
        Q(count__gt=0) | Q(sense_number__gt=1),
        lexicon__in=queries.get_active_lexicons(LexiconKind.WORDNET, sample=sample),
    )
    frequencies = SenseFrequencies(english_entries.values_list("word", "value", "sense_number", "count").iterator())
    return ProjectionLexicons(language, senses, frequencies)


@queries.cache_lexicon_list()
def read_sentence_lexicons(
    sentence: Sentence, new_forms: Iterable[str], language: str, sample: bool
) -> ProjectionLexicons:
    """Read only what `new_forms` in the translation `sentence` need, which takes milliseconds instead of a second."""
    lexicons = queries.get_active_lexicons(*queries.SENSE_KINDS, language=language, sample=sample)
    source_synset_ids = {synset_id for token in sentence.source for synset_id in get_synset_ids(token.sense)}
    source_entries = list(queries.find_entries("value", source_synset_ids, lexicons))
    # Without a dictionary, a lemma is found by removing the last letter.
    words = {word for form in new_forms for word in (form, form[:-1], lemmatize_form(form, language))}
    lookup_forms = map(queries.normalize_lookup_form, words)
    word_entries = list(queries.find_entries("normalized_form", lookup_forms, lexicons))
    english_entries = queries.iterate_english_entries(source_synset_ids | {item.value for item in word_entries}, sample)
    frequencies = SenseFrequencies((item.word, item.value, item.sense_number, item.count) for item in english_entries)
    return ProjectionLexicons(
        language, ((item.word, item.value) for item in source_entries + word_entries), frequencies
    )
