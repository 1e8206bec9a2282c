"""Computing a tagger's suggestions for the stored sentences of a corpus."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from corpora.core.annotations import Suggestion
from corpora.models import Corpus, SentenceRow
from corpora.services.suggestions import Prediction, Predictor
from models.common.metrics import Score
from models.models import ModelVersion
from models.pos.calibration import get_fold_index
from models.pos.data import build_tagset, hash_forms
from models.pos.tagger import TaggerHead
from models.pos.training import build_trainer
from models.services.components import PredictionOptions
from models.services.pos.component import TAGGER
from models.services.pos.dataset import PosDataset
from models.services.pos.inference import CONFIDENCE_DECIMALS, create_runtime_context

# A suggestion lists up to this many alternative tags, each with at least this probability.
MAX_ALTERNATIVE_COUNT = 3
MIN_ALTERNATIVE_PROBABILITY = 0.01


def create_tag_predictor(version: ModelVersion, corpus: Corpus, options: PredictionOptions) -> Predictor | None:
    """Return the predictor for `corpus`, or None if `version` has no head for the corpus's XPOS tagset."""
    tagger = TAGGER.load_model(version)
    dataset = PosDataset.from_version(version)
    head: TaggerHead | None = tagger.upos_head
    if corpus.tag_column == "xpos":
        tags = {tag.name for tag in corpus.tagset}
        if not tags:
            tagset, _examples = dataset.read_xpos_examples(corpus)
            tags = set(tagset)
        head = tagger.find_xpos_head(tags)
    if head is None:
        return None
    if not options.use_encoder:
        head = head.fallback_head or head
    return TagSuggester(version, corpus, head, dataset, options).predict


class TagSuggester:
    """Predicts the tags of a corpus's rows with `head`.

    With `options.include_gold`, a sentence of the training data is tagged by a head that was trained without it.
    Otherwise the tagger would only repeat the gold.
    """

    def __init__(
        self,
        version: ModelVersion,
        corpus: Corpus,
        head: TaggerHead,
        dataset: PosDataset,
        options: PredictionOptions,
    ) -> None:
        self.origin = version.get_origin(options.use_encoder)
        self.tagger = TAGGER.load_model(version)
        self.corpus = corpus
        self.head = head
        self.dataset = dataset
        self.progress = options.progress
        self.train_hashes: set[int] = set(self.tagger.train_hashes.tolist()) if options.include_gold else set()
        self.heads_by_fold: dict[int, TaggerHead] = {}

    def predict(self, rows: list[SentenceRow]) -> list[Prediction]:
        """Return the suggestions for each of `rows`. Each head tags all of its rows in one batch."""
        # Heads are not hashable, so they are grouped by identity.
        heads_by_id = {}
        rows_by_head_id = defaultdict(list)
        for row in rows:
            head = self._select_head(row)
            heads_by_id[id(head)] = head
            rows_by_head_id[id(head)].append(row)
        predictions = {}
        for head_id, head_rows in rows_by_head_id.items():
            tags = self._predict_tags(heads_by_id[head_id], head_rows)
            for row in head_rows:
                predictions[row.pk] = {"tag": list(islice(tags, len(row.content.tokens)))}
        return [predictions[row.pk] for row in rows]

    def _select_head(self, row: SentenceRow) -> TaggerHead:
        forms = row.content.forms
        if hash_forms(forms) in self.train_hashes:
            fold = get_fold_index(forms)
            if fold not in self.heads_by_fold:
                self.heads_by_fold[fold] = self._train_without_fold(fold)
            return self.heads_by_fold[fold]
        return self.head

    def _train_without_fold(self, fold: int) -> TaggerHead:
        """Return a head like `self.head` that is trained on the other folds, or `self.head` if they are empty."""
        config = self.tagger.config
        transfer_model = self.tagger.transfer_model
        if self.corpus.tag_column == "xpos":
            tagset, examples = self.dataset.read_xpos_examples(self.corpus)
        else:
            examples = self.dataset.target_examples
            tagset = build_tagset(examples)
        other_examples = [example for example in examples if get_fold_index(example.forms) != fold]
        if not other_examples:
            return self.head
        if transfer_model:
            resources = self.dataset.lexical_resources
        else:
            resources = self.dataset.read_transfer_resources(include_unlabelled=config.self_train)
        trainer = build_trainer(config, resources, transfer_model, tagset, create_runtime_context(self.progress))
        return TaggerHead(trainer(other_examples), self.head.temperature, Score())

    def _predict_tags(self, head: TaggerHead, rows: Sequence[SentenceRow]) -> Iterator[Suggestion]:
        """Yield the suggested tag of each token of `rows`, in order."""
        # Shape: (token_count, tag_count).
        probabilities = head.predict_proba([row.content.forms for row in rows], create_runtime_context())
        tag_names = head.model.tags
        rankings = (-probabilities).argsort(axis=1)[:, : MAX_ALTERNATIVE_COUNT + 1].tolist()
        rounded_probabilities = probabilities.astype(float).round(CONFIDENCE_DECIMALS).tolist()
        for (best_index, *other_indices), confidences in zip(rankings, rounded_probabilities, strict=True):
            alternatives = tuple(
                (tag_names[index], confidences[index])
                for index in other_indices
                if confidences[index] >= MIN_ALTERNATIVE_PROBABILITY
            )
            yield Suggestion(tag_names[best_index], confidences[best_index], self.origin, alternatives)
