"""The CPU time of reading and writing each format.

python -m benchmarks.formats [--documents 35]
"""

import argparse
import tempfile
import zipfile
from pathlib import Path

from benchmarks.datasets import SEMCOR_PATH
from benchmarks.measurement import time_call
from corpora import formats

FORMAT_NAMES = ("conllu", "semcor", "wsd-xml", "ufsac", "jsonl", "vertical", "csv", "xlsx")


def time_format(format_name, documents, path):
    """Return the CPU seconds of writing `documents` to `path`, and of reading them back."""
    _, write_seconds = time_call(
        lambda: path.write_bytes(b"".join(formats.write_documents(format_name, documents, "en")))
    )
    _, read_seconds = time_call(lambda: list(formats.read_documents(path)))
    return write_seconds, read_seconds


def report_format_speed(directory, document_count):
    """Time SGML and CoNLL-U on all of SemCor, then every format on its first `document_count` documents."""
    with zipfile.ZipFile(SEMCOR_PATH) as archive:
        archive.extractall(directory)
    paths = sorted(directory.rglob("br-*"))
    documents, read_seconds = time_call(
        lambda: [document for path in paths for document in formats.read_documents(path)]
    )
    _, write_seconds = time_call(lambda: sum(map(len, formats.write_documents("conllu", documents))))
    print(f"All of SemCor: read in {read_seconds:.1f} s, written as CoNLL-U in {write_seconds:.1f} s")
    subset = documents[:document_count]
    timings = {name: time_format(name, subset, directory / "export") for name in FORMAT_NAMES}
    token_count = sum(len(sentence.tokens) for document in subset for sentence in document.sentences)
    print(f"\n{token_count:,} words; seconds, and as a multiple of CoNLL-U's\nformat    write          read")
    for name, timing in timings.items():
        pairs = zip(timing, timings["conllu"], strict=True)
        print(f"{name:9}", *(f"{seconds:5.2f} ({seconds / baseline:4.1f})" for seconds, baseline in pairs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=35, help="time each format on this many SemCor documents")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        report_format_speed(Path(directory), options.documents)


if __name__ == "__main__":
    main()
