"""English SemEval-2013 projected onto its French translation, and corrected to the French gold."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from lxml import etree

from benchmarks.datasets import (
    DATA_DIRECTORY,
    FRENCH_WSD_PATH,
    write_semcor_subset,
)
from benchmarks.keystrokes.session import CORPUS_NAME, format_counts, list_wordnet_paths, start_review
from corpora.core.senses import split_sense
from harness.keystrokes.reviewer import Reviewer
from harness.keystrokes.screen_state import Error, ScreenState, list_surface_tokens
from harness.live_instance import LiveInstance

ENGLISH_WSD_PATH = DATA_DIRECTORY / "senses/english/semeval2013/semeval2013.data.xml"
# The encoding job would run on all of the French SemCor too, so it is replaced by a run that sees only one corpus.
REFRESH_SENSES_CODE = """
from annotate.models import Job
from corpora.models import Corpus
from models.services.encoding import encode_language
from models.services.suggestions import refresh_corpus_suggestions
from models.services.wsd.component import SENSE_CLASSIFIER
Job.objects.queued().delete()
refresh_corpus_suggestions(SENSE_CLASSIFIER, Corpus.objects.get(name={name!r}))
other_corpora = Corpus.objects.exclude(name={name!r})
other_corpora.update(is_published=False)
encode_language("fr", False)
other_corpora.update(is_published=True)
"""

# The gold synset ids of a word or expression, and the range of its characters in the text without spaces.
type Instance = tuple[tuple[str, ...], range]


def read_french_documents() -> list[list[tuple[str, list[Instance]]]]:
    """Return the text and the instances of each sentence of each document."""
    key_lines = FRENCH_WSD_PATH.with_name(FRENCH_WSD_PATH.name.replace("data.xml", "gold.key.txt")).read_text()
    keys = {fields[0]: tuple(fields[1:]) for fields in map(str.split, key_lines.splitlines())}

    def read_sentence(element: etree._Element) -> tuple[str, list[Instance]]:
        instances = []
        offset = 0
        for word in element:
            length = len("".join(word.text.split()))
            if word.get("id") in keys:
                instances.append((keys[word.get("id")], range(offset, offset + length)))
            offset += length
        return " ".join(word.text for word in element), instances

    return [[read_sentence(sentence) for sentence in text] for text in etree.parse(FRENCH_WSD_PATH).getroot()]


def write_english_documents(document_count: int, directory: Path) -> list[Path]:
    """Write the first `document_count` English documents and their keys, and return the two paths."""
    tree = etree.parse(ENGLISH_WSD_PATH)
    del tree.getroot()[document_count:]
    instance_ids = set(tree.xpath("//instance/@id"))
    key_path = ENGLISH_WSD_PATH.with_name("semeval2013.gold.key.txt")
    key_lines = [line for line in key_path.read_text().splitlines(keepends=True) if line.split()[0] in instance_ids]
    tree.write(directory / ENGLISH_WSD_PATH.name, encoding="UTF-8", xml_declaration=True)
    (directory / key_path.name).write_text("".join(key_lines))
    return [directory / ENGLISH_WSD_PATH.name, directory / key_path.name]


def find_sense_errors(instances: Sequence[Instance], words: Sequence[tuple[str, str, str]]) -> list[Error]:
    """Return the `instances` whose sense is on none of their words. Each of `words` is (form, multiword, sense)."""
    tokens = list_surface_tokens([word[:2] for word in words])
    errors = []
    for synset_ids, characters in instances:
        indices = [index for token in tokens if token.offset in characters for index in token.word_indices]
        # A word can be longer than the instance, as a compound is.
        indices = indices or [token for token in tokens if token.offset < characters.start][-1].word_indices
        if not any(words[index][2] in synset_ids for index in indices):
            errors.append(Error(next((index for index in indices if words[index][2]), indices[0]), "sense", synset_ids))
    return errors


def list_sense_errors(instances: Sequence[Instance], state: ScreenState) -> list[Error]:
    return find_sense_errors(instances, [(word.form, word.multiword, word.values["sense"]) for word in state.words])


def count_outcomes(
    site: LiveInstance, reviewer: Reviewer, instances_by_id: dict[int, list[Instance]]
) -> dict[int, Counter[str]]:
    """Count the "right", "wrong" and "missing" displayed senses of each sentence whose id is in `instances_by_id`."""
    outcomes = {}
    for sentence_id, instances in instances_by_id.items():
        sheet = reviewer.page.request.get(f"{site.url}/api/sentences/{sentence_id}/sheet/").json()
        words = [
            (word["form"], word.get("multiword", ""), split_sense(word["cells"]["sense"].get("value", ""))[0])
            for word in sheet["words"]
        ]
        errors = find_sense_errors(instances, words)
        outcomes[sentence_id] = Counter("wrong" if words[error.word_index][2] else "missing" for error in errors)
        outcomes[sentence_id]["right"] = len(instances) - len(errors)
    return outcomes


def compute_f1(outcomes: Iterable[Counter[str]]) -> float:
    counts = sum(outcomes, Counter())
    return 200 * counts["right"] / (2 * counts.total() - counts["missing"])


def review_senses(site: LiveInstance, reviewer: Reviewer, options: argparse.Namespace) -> None:
    """Project English SemEval-2013 onto its French translation, and correct the senses that its gold has."""
    directory = site.home.parent
    aligner = "encoder" if options.recipe == "encoder" else "statistical"
    project = partial(site.run_command, "project", "--lang", "fr", "--aligner", aligner, "--layers", "sense")
    train = partial(site.run_command, "train", "senses", "--lang", "fr", "--recipe", options.recipe)
    if not options.home:
        semcor_path, translations_path = write_semcor_subset(options.documents, directory)
        site.run_command("import", *list_wordnet_paths("fra"))
        site.run_command("import", semcor_path, "--corpus", "semcor", "--as", "gold")
        project("--corpus", "semcor-fr", "--translations", translations_path, "--aligner", "statistical", "semcor")
    documents = read_french_documents()
    text_path = directory / "french.txt"
    text_path.write_text("".join(f"{text}\n" for document in documents for text, _instances in document))
    english_paths = write_english_documents(len(documents), directory)
    site.run_command("import", *english_paths, "--corpus", "english", "--as", "gold", "--split", "train")
    project("--corpus", CORPUS_NAME, "--translations", text_path, "english")
    if options.release:
        # It suggests senses on a new projection only when a version is activated.
        train()
    else:
        if not options.home:
            train("--no-refresh")
        site.run_python(REFRESH_SENSES_CODE.format(name=CORPUS_NAME))
    corpus_id = start_review(site, reviewer, ["sense"])
    queue_url = f"{site.url}/corpora/{corpus_id}/queue/?queue=order"
    reviewer.open_queue(queue_url)
    all_instances = [instances for document in documents for _text, instances in document]
    instances_by_id = dict(enumerate(all_instances, reviewer.read_state().sentence_id))
    initial_outcomes = count_outcomes(site, reviewer, instances_by_id)
    unreviewed = dict(instances_by_id)
    for reviewed_count, document in enumerate(documents):
        if reviewed_count and options.retrain:
            print(train("--no-refresh"), file=sys.stderr)
            site.run_python(REFRESH_SENSES_CODE.format(name=CORPUS_NAME))
        f1 = compute_f1((count_outcomes(site, reviewer, unreviewed) if reviewed_count else initial_outcomes).values())
        initial_f1 = compute_f1(initial_outcomes[sentence_id] for sentence_id in unreviewed)
        print(f"F1 of the other documents after {reviewed_count}: {f1:.1f}, against {initial_f1:.1f} at the start")
        reviewer.open_queue(queue_url)
        for _sentence in document:
            reviewer.correct_sentence(partial(list_sense_errors, unreviewed.pop(reviewer.read_state().sentence_id)))
        reviewer.read_state()
        print(f"after document {reviewed_count + 1}: {format_counts(reviewer)}", file=sys.stderr)
    assert compute_f1(count_outcomes(site, reviewer, instances_by_id).values()) == 100
    print(f"{len(all_instances)} sentences, {sum(map(len, all_instances))} gold senses")
