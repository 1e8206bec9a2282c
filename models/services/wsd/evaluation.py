"""Evaluating the active sense classifier on gold files, with the metrics of the all-words WSD tasks."""

from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext as _
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from corpora import formats
from corpora.core import languages
from corpora.core.document import Document, Sentence, Token
from corpora.core.misc import replace_misc_value
from corpora.core.senses import get_synset_ids
from corpora.exceptions import UserError
from corpora.formats import wsd_keys
from corpora.formats.conllu_misc import is_synset_list
from corpora.formats.documents import iter_sentences
from corpora.formats.wsd_answers import INSTANCE_ATTRIBUTE, get_instance_id
from corpora.lexicons.queries import get_babelnet_ids
from corpora.lexicons.sense_keys import SenseKeyResolver
from corpora.progress import Progress, ignore_progress
from models.common.metrics import Score
from models.services.evaluation import Evaluation
from models.services.inference import fill_required_layers
from models.services.wsd.component import SENSE_CLASSIFIER
from models.services.wsd.inference import build_chunks, get_sense_cache
lazy from models.wsd.classifier import SenseClassifier


class InstanceResult(NamedTuple):
    """One instance: its token with the gold synsets, the classifier's synsets, best first, and the baseline's."""

    token: Token
    ranking: list[str]
    # That of the first synset of `ranking`.
    probability: float
    baseline: str


class SenseScores(Struct):
    """The scores of one system's answers, as percentages. `margin_of_error` is that of `recall`."""

    precision: float
    recall: float
    f1: float
    margin_of_error: float = field(name="interval")
    answered_count: int = field(name="answered")


class SenseEvaluation(Evaluation):
    """The fields of `SenseScores` for the classifier, and the scores of the most-frequent-sense baseline."""

    precision: float
    recall: float
    f1: float
    margin_of_error: float = field(name="interval")
    answered_count: int = field(name="answered")
    instance_count: int = field(name="instances")
    # The number of instances whose gold has no WordNet synset. They count as errors.
    outside_wordnet_count: int = field(name="outside_wordnet")
    # The percentage of instances that have a gold synset among the classifier's first three.
    top_three_recall: float = field(name="first_three")
    baseline: SenseScores = field(name="most_frequent_sense")

    def format_summary(self) -> str:
        # The placeholders of these messages are the JSON keys.
        values = msgspec.to_builtins(self)
        scores = _("precision %(precision).2f, recall %(recall).2f, F1 %(f1).2f ± %(interval).2f")
        lines = [
            _("Classifier: %(scores)s") % {"scores": scores % values},
            _("Most frequent sense: %(scores)s") % {"scores": scores % values["most_frequent_sense"]},
            _("%(instances)s instances, %(answered)s answered; among the first three: %(first_three).2f") % values,
        ]
        if self.outside_wordnet_count:
            lines.append(_("%(outside_wordnet)s instances have no WordNet synset, and count as missed.") % values)
        return "\n".join(lines)


def evaluate_senses(
    paths: Sequence[Path], language: str | None = None, *, progress: Progress = ignore_progress
) -> SenseEvaluation:
    """Score the active classifier on the data and key files in `paths`. `language` defaults to the data's own."""
    documents, language = read_gold_documents(paths, language)
    model = SENSE_CLASSIFIER.load_model(SENSE_CLASSIFIER.require_active_version(language))
    return compute_wsd_metrics(list(predict_instances(documents, model, language, progress)), language)


def read_gold_documents(paths: Sequence[Path], language: str | None = None) -> tuple[list[Document], str]:
    """Return the documents in `paths`, with gold synsets on their instances, and their language.

    A data file is read with the key file that lies beside it, unless `paths` includes key files.
    """
    files = [formats.InputFile(Path(path), lang=language or "") for path in paths]
    key_files = [file for file in files if formats.detect_format(file) == "keys"]
    data_files = [file for file in files if file not in key_files]
    if not data_files:
        raise UserError(_("These are only keys. Name their data file too."))
    documents = [document for file in data_files for document in formats.read_input_file(file)]
    language = language or data_files[0].lang
    if not language:
        raise UserError(_("The file does not say what language it is in. Give it with --lang."))

    tokens = [token for sentence in iter_sentences(documents) for token in sentence.tokens]
    if key_files:
        _replace_gold_senses(tokens, key_files)
    SenseKeyResolver().resolve_sentences(iter_sentences(documents))
    if not any(get_synset_ids(token.sense) for token in tokens):
        if any(map(_has_babelnet_key, tokens)):
            raise UserError(_("The keys are BabelNet ids. Import a table that maps them to WordNet's synsets."))
        raise UserError(_("No gold sense was found. Name the key file too, or put it beside the data file."))
    if not any(map(get_instance_id, tokens)):
        documents = [
            replace(document, sentences=[_mark_instances(sentence) for sentence in document.sentences])
            for document in documents
        ]
    return documents, languages.normalize_language_code(language)


def _replace_gold_senses(tokens: Sequence[Token], key_files: Sequence[formats.InputFile]) -> None:
    """Set `sense` and `sense_keys` of each of `tokens` to what `key_files` have for its instance id, if anything."""
    keys_by_instance = {}
    for file in key_files:
        for instance_id, (_line_number, keys) in wsd_keys.read_keys(file).items():
            if keys:
                keys_by_instance[instance_id] = keys
    for token in tokens:
        keys = keys_by_instance.get(get_instance_id(token), [])
        token.sense = ";".join(filter(is_synset_list, keys))
        token.sense_keys = ";".join(keys)


def _mark_instances(sentence: Sentence) -> Sentence:
    """Return `sentence` with an instance id on each token that has a sense and is not a name."""
    tokens = []
    for token in sentence.tokens:
        if token.sense and not token.is_name:
            tokens.append(replace(token, misc=replace_misc_value(token.misc, INSTANCE_ATTRIBUTE, "gold")))
        else:
            tokens.append(token)
    return replace(sentence, tokens=tokens)


def _has_babelnet_key(token: Token) -> bool:
    return token.sense_keys.startswith("bn:")


def predict_instances(
    documents: Sequence[Document], model: SenseClassifier, language: str, progress: Progress = ignore_progress
) -> Iterator[InstanceResult]:
    """Yield the predictions of `model` and of the baseline for each instance of `documents` that has a gold key."""
    for index, document in enumerate(documents):
        progress(index, len(documents), _("Choosing senses"))
        sentences = fill_required_layers(SENSE_CLASSIFIER, document.sentences, language)
        for chunk in build_chunks(model, sentences, marked_only=True):
            rankings = model.rank_senses(chunk, guess_unknown=True, cache=get_sense_cache())
            baseline_rankings = model.rank_by_frequency(chunk)
            for instance, ranking, baseline_ranking in zip(chunk.instances, rankings, baseline_rankings, strict=True):
                token = chunk.get_head_token(instance)
                if get_synset_ids(token.sense) or token.sense_keys:
                    baseline_synset_id, _probability = baseline_ranking[0]
                    synset_ids, probabilities = zip(*ranking, strict=True)
                    yield InstanceResult(token, list(synset_ids), probabilities[0], baseline_synset_id)


def compute_wsd_metrics(results: Sequence[InstanceResult], language: str) -> SenseEvaluation:
    """Return the scores of `results`. An instance whose gold is not in WordNet counts, and is always an error."""
    tokens = [result.token for result in results]
    babelnet_ids = get_babelnet_ids() if any(map(_has_babelnet_key, tokens)) else {}
    scores = _score_answers(tokens, [result.ranking[0] for result in results], babelnet_ids)
    top_three_count = sum(
        not set(result.ranking[:3]).isdisjoint(get_synset_ids(result.token.sense)) for result in results
    )
    return SenseEvaluation(
        language=language,
        **asdict(scores),
        instance_count=len(results),
        outside_wordnet_count=sum(not token.sense for token in tokens),
        top_three_recall=round(Score(top_three_count, len(results)).percent, 2),
        baseline=_score_answers(tokens, [result.baseline for result in results], babelnet_ids),
    )


def _score_answers(tokens: Sequence[Token], answers: Sequence[str], babelnet_synsets: Container[str]) -> SenseScores:
    """Score one synset id for each of the gold `tokens`. Any of a token's gold synsets is correct."""
    answered_count = 0
    correct_count = 0
    for token, synset_id in zip(tokens, answers, strict=True):
        # Against BabelNet keys, a synset that has no BabelNet id is no answer.
        if not _has_babelnet_key(token) or synset_id in babelnet_synsets:
            answered_count += 1
        if synset_id in get_synset_ids(token.sense):
            correct_count += 1
    recall = Score(correct_count, len(tokens))
    return SenseScores(
        precision=round(Score(correct_count, answered_count).percent, 2),
        recall=round(recall.percent, 2),
        # The harmonic mean of precision and recall.
        f1=round(Score(2 * correct_count, answered_count + len(tokens)).percent, 2),
        margin_of_error=round(recall.margin_of_error, 2),
        answered_count=answered_count,
    )
