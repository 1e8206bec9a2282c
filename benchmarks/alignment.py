"""The accuracy of word alignment and of projected tags: python -m benchmarks.alignment"""

import time
from collections.abc import Iterator, Sequence

from benchmarks.datasets import DATA_DIRECTORY, FRENCH_SEMCOR_PATH, iter_semcor_sentences, read_sentences
from corpora.core.document import Sentence, Token
from corpora.core.tokenizers import tokenize
from corpora.formats import InputFile
from corpora.formats.tokenized_text import split_token_forms
from harness.parallel_corpora import read_english_french_pairs
from models.alignment.aligner import Aligner
from models.alignment.data import SURE_LINK_THRESHOLD, Link, SentencePair, read_gold_links, read_sentence_pairs
from models.alignment.embedding_similarity import compute_embedding_scores
from models.alignment.metrics import compute_alignment_scores
from models.lemmatization.dictionary import WordnetIndex
from models.projection.annotations import AlignedPair, AnnotationProjector


def read_semcor_pairs() -> list[SentencePair]:
    """Return the tokens of each SemCor sentence and of its French machine translation."""
    lines = InputFile(FRENCH_SEMCOR_PATH).read_lines()
    return [
        (split_token_forms(source.tokens)[0], tokenize(line, "fr").forms)
        for source, line in zip(iter_semcor_sentences(), lines, strict=True)
    ]


def load_french_wordnet() -> WordnetIndex:
    paths = DATA_DIRECTORY.glob("wordnet/*/*-fra.tab")
    # The columns are the synset, the type of the entry and the lemma.
    rows = (line.split("\t") for path in paths for line in InputFile(path).read_lines())
    return WordnetIndex((row[2], row[0]) for row in rows if len(row) == 3 and row[1].endswith("lemma"))


def create_aligners() -> dict[str, Aligner]:
    """Return an untrained aligner of each kind, by name."""
    return {"statistical": Aligner(), "encoder": Aligner(compute_embedding_scores)}


def evaluate_alignment() -> dict[str, dict[str, float]]:
    """Return the AER, precision, recall and CPU seconds on the Hansards pairs, by aligner and extra training data."""
    pairs = read_sentence_pairs(DATA_DIRECTORY / "alignment/hansards-en-fr.src-tgt")
    gold_links = read_gold_links(InputFile(DATA_DIRECTORY / "alignment/hansards-en-fr.gold"), pairs)
    semcor_pairs = read_semcor_pairs()
    parallel_pairs = read_english_french_pairs(DATA_DIRECTORY)
    runs: list[tuple[str, Aligner, Sequence[SentencePair]]] = [
        *((name, aligner, []) for name, aligner in create_aligners().items()),
        ("statistical + parallel/", Aligner(), parallel_pairs),
        ("statistical + a fifth of SemCor", Aligner(), semcor_pairs[::5]),
        ("statistical + SemCor and parallel/", Aligner(), [*semcor_pairs, *parallel_pairs]),
    ]
    results = {}
    for name, aligner, training_pairs in runs:
        start_time = time.process_time()
        aligner.partial_fit(training_pairs)
        scores = compute_alignment_scores(aligner.align(pairs), gold_links)
        results[name] = scores | {"seconds": round(time.process_time() - start_time, 1)}
    return results


def read_sentences_by_id(treebank_name: str) -> dict[str, Sentence]:
    sentences = read_sentences(DATA_DIRECTORY / "treebanks" / treebank_name)
    return {sentence.get_comment("sent_id"): sentence for sentence in sentences}


def evaluate_projected_tags() -> dict[str, dict[str, float]]:
    """Return, by aligner, the accuracy of English PUD's gold tags projected onto French PUD's untagged tokens."""
    english = read_sentences_by_id("UD_English-PUD/en_pud-ud-test.conllu")
    french = read_sentences_by_id("UD_French-PUD/fr_pud-ud-test.conllu")
    sources = list(english.values())
    gold_sentences = [french[sentence_id] for sentence_id in english]
    targets = [Sentence([Token(token.id, token.form) for token in sentence.tokens]) for sentence in gold_sentences]
    pairs = [
        (split_token_forms(source.tokens)[0], target.forms) for source, target in zip(sources, targets, strict=True)
    ]
    wordnet = load_french_wordnet()
    results = {}
    for name, aligner in create_aligners().items():
        triples = list(zip(sources, targets, aligner.align(pairs), strict=True))
        projected = AnnotationProjector("fr", wordnet).project_pairs([AlignedPair(*triple) for triple in triples])
        projected_tags = [token.upos for sentence in projected for token in sentence.tokens]
        baseline_tags = [tag for triple in triples for tag in copy_linked_tags(*triple)]
        results[name] = {
            "tags": compute_tag_accuracy(projected_tags, gold_sentences),
            "tags by link alone": compute_tag_accuracy(baseline_tags, gold_sentences),
        }
    return results


def copy_linked_tags(source: Sentence, target: Sentence, links: list[Link]) -> list[str]:
    """Return the baseline's tags: each target token gets the tag of its linked source token, or else NOUN."""
    source_ids = split_token_forms(source.tokens)[1]
    tags_by_index = {
        link.target: source.tokens[source_ids[link.source] - 1].upos
        for link in links
        if link.confidence >= SURE_LINK_THRESHOLD
    }
    return [tags_by_index.get(index, "NOUN") for index in range(len(target.tokens))]


def compute_tag_accuracy(tags: list[str], gold_sentences: list[Sentence]) -> float:
    gold_tags = [token.upos for sentence in gold_sentences for token in sentence.tokens]
    return round(100 * sum(map(str.__eq__, tags, gold_tags, strict=True)) / len(gold_tags), 1)


def iter_report_lines() -> Iterator[str]:
    evaluations = {"Hansards, 147 pairs": evaluate_alignment, "English to French PUD": evaluate_projected_tags}
    for title, evaluate in evaluations.items():
        yield title
        for name, metrics in evaluate().items():
            yield f"  {name:36}" + "  ".join(f"{key} {value}" for key, value in metrics.items())


if __name__ == "__main__":
    for line in iter_report_lines():
        print(line, flush=True)
