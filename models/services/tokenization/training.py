"""Training and scoring a language's tokenizer on its gold and on the text edits of its reviewers."""

from collections.abc import Iterator

from django.db.models import Q
from django.utils.translation import gettext as _

from corpora.core.tokenizer_rules import RuleChanges, load_builtin_rules
from corpora.models import Corpus, Revision
from corpora.review.batch_splits import BATCH_SPLIT_KIND
from corpora.review.text_edits import TOKEN_MOVING_EDITS
from models.common.metrics import Score
from models.models import TrainingSource
from models.services.components import Scorer, TrainingOptions, TrainingRequest, TrainingResult
from models.services.dataset import NothingToLearnError, select_training_corpora
from models.services.pos.dataset import MAX_TEST_TOKEN_COUNT, get_included_rows, sample_rows
from models.services.training_filter import TrainingFilter
from models.tokenization.data import TrainingSentence
from models.tokenization.scoring import build_raw_text, count_matches
from models.tokenization.tokenizer import TokenizerModel, TrainedTokenizer, fit_tokenizer_model

# For each corpus: the limit on its reviewed tokens, and on the tokens of its edited sentences.
MAX_TOKEN_COUNT = 60_000
# The kinds of `Change` that say how a text should be tokenized.
WORD_EDITS = ("split", "merge", "multiword", BATCH_SPLIT_KIND)

# A sentence that was imported as gold, or that someone has validated.
_IS_REVIEWED = Q(is_imported_gold=True) | Q(annotator_count__gt=0)


def train_tokenizer_model(request: TrainingRequest[TrainingOptions]) -> TrainingResult[TokenizerModel]:
    """Raise `NothingToLearnError` if the language has neither a reviewed sentence nor an edit."""
    training_filter = TrainingFilter(request.language, request.sample)
    chosen_corpora = [corpus for corpus in request.corpora if corpus.language == request.language]
    examples = []
    sources = []
    for corpus in select_training_corpora(request.language, request.sample, chosen_corpora):
        corpus_examples = list(_iter_examples(corpus, training_filter))
        if token_count := sum(len(example.sentence.tokens) for example in corpus_examples):
            examples += corpus_examples
            sources.append(TrainingSource(corpus.name, corpus.language, token_count, "gold", corpus.pk))
    if not examples:
        raise NothingToLearnError(_("No sentence has been validated or edited, so the rules apply as they are."))
    return TrainingResult(fit_tokenizer_model(examples, load_builtin_rules(request.language)), sources)


def _iter_examples(corpus: Corpus, training_filter: TrainingFilter) -> Iterator[TrainingSentence]:
    """Yield the edited sentences of `corpus`, then the other reviewed ones. Each group is sampled separately."""
    revisions = Revision.objects.filter(change__corpus=corpus, change__is_undone=False)
    edited_ids = revisions.filter(change__kind__in=(*WORD_EDITS, *TOKEN_MOVING_EDITS)).values("sentence")
    resegmented_ids = set(revisions.filter(change__kind__in=TOKEN_MOVING_EDITS).values_list("sentence", flat=True))
    rows = training_filter.exclude_test_split(get_included_rows([corpus]))
    for group in (rows.filter(pk__in=edited_ids), rows.filter(_IS_REVIEWED).exclude(pk__in=edited_ids)):
        sampled_rows = sample_rows(group, MAX_TOKEN_COUNT).in_reading_order()
        columns = sampled_rows.values_list("pk", "content", "is_imported_gold", "annotator_count")
        for sentence_id, sentence, is_imported_gold, annotator_count in columns.iterator():
            if not training_filter.allows_sentence(sentence):
                continue
            is_reviewed = is_imported_gold or annotator_count > 0
            # A translation has the boundaries of its source, whatever its own punctuation.
            has_reviewed_boundaries = (is_reviewed or sentence_id in resegmented_ids) and not sentence.source
            yield TrainingSentence(sentence, is_reviewed, has_reviewed_boundaries, corpus.keeps_contractions)


def create_word_scorer(language: str, sample: bool) -> Scorer[TokenizerModel]:
    """Return a function that counts the words of the reviewed test sentences that a model finds in their raw text."""
    rows = TrainingFilter(language, sample).test_rows.included().filter(_IS_REVIEWED, corpus__keeps_contractions=False)
    gold = list(sample_rows(rows, MAX_TEST_TOKEN_COUNT).in_reading_order().values_list("content", flat=True))
    text = build_raw_text(gold)

    def score_model(model: TokenizerModel) -> Score:
        tokenizer = TrainedTokenizer(load_builtin_rules(language), model, RuleChanges())
        counts = count_matches(gold, tokenizer.split_sentences(text))["words"]
        return Score(counts.correct, counts.gold)

    return score_model
