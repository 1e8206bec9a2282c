"""The measurements. Each takes a checkout and an empty directory, and returns its figures by label.

They use only commands, so they work on any release. Each starts with no cached vector and no converted model.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from benchmarks.datasets import (
    DATA_DIRECTORY,
    FRENCH_SEMCOR_PATH,
    FRENCH_WSD_PATH,
    SEMCOR_PATH,
    WORDNET_PATH,
    write_semcor_subset,
)
from benchmarks.measurement import measure_command
from benchmarks.tagger_data import RELATED_LANGUAGE_PATTERNS, load_unlabelled_sentences
from corpora.core.languages import get_related_languages
from harness.live_instance import LiveInstance

type Figures = dict[str, float]

OCCITAN_DIRECTORY = DATA_DIRECTORY / "treebanks" / "UD_Occitan-TTB"
GOLD_PATHS = {
    "oc": sorted(OCCITAN_DIRECTORY.glob("*.conllu")),
    "gsw": [DATA_DIRECTORY / "alsatian" / "four-texts.conllu"],
}
# A private-use code, for which no release has a starter word list.
UNLISTED_LANGUAGE = "qaa"
TAGGED_SENTENCE_COUNT = 200
PROJECTED_DOCUMENT_COUNT = 12


def create_site(checkout: Path, directory: Path) -> LiveInstance:
    """Return an empty installation of `checkout` that computes on one thread."""
    return LiveInstance(
        directory / "home",
        (sys.executable, checkout / "manage.py"),
        PYTHONPATH=str(checkout),
        ORPAIL_CACHE=str(directory / "models"),
        OMP_NUM_THREADS="1",
        OPENBLAS_NUM_THREADS="1",
    )


def evaluate_model(site: LiveInstance, kind: str, *arguments: object) -> dict[str, float]:
    return json.loads(site.run_command("evaluate", kind, *arguments, "--json"))


def measure_environment(checkout: Path, directory: Path) -> Figures:
    subprocess.run([sys.executable, "-m", "venv", directory], check=True)
    subprocess.run([directory / "bin" / "python", "-m", "pip", "install", "--quiet", checkout], check=True)
    byte_count = sum(path.lstat().st_size for path in directory.rglob("*"))
    return {"Base environment, MB": byte_count / 10**6}


def import_transfer_data(site: LiveInstance, language: str, stored_language: str) -> None:
    """Import the related languages of `language`, and its raw text as a corpus of `stored_language`."""
    for code in get_related_languages(language):
        paths = sorted(DATA_DIRECTORY.glob(RELATED_LANGUAGE_PATTERNS[code]))
        site.run_command("import", *paths, "--corpus", code, "--lang", code, "--as", "gold", "--split", "train")
    # As CoNLL-U, so that every release gets the same words.
    raw_path = site.home.with_name("raw.conllu")
    write_conllu(load_unlabelled_sentences(language), raw_path)
    site.run_command("import", raw_path, "--corpus", "raw", "--lang", stored_language, "--as", "raw")


def write_conllu(sentences: list[list[str]], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for forms in sentences:
            file.writelines(f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in enumerate(forms, 1))
            file.write("\n")


def measure_tagger(checkout: Path, directory: Path) -> Figures:
    site = create_site(checkout, directory)
    import_transfer_data(site, "oc", "oc")
    site.run_command("import", OCCITAN_DIRECTORY / "oc_ttb-ud-train.conllu", "--corpus", "gold", "--as", "gold")
    training = measure_command(site, "train", "pos", "--lang", "oc", "--recipe", "encoder", "--no-refresh")

    # Tagging one other sentence gives the start-up time, which is subtracted.
    *sentences, last_sentence = islice(reversed(load_unlabelled_sentences("oc")), TAGGED_SENTENCE_COUNT + 1)
    seconds = []
    for part in (sentences, [last_sentence]):
        write_conllu(part, directory / "input.conllu")
        seconds.append(measure_command(site, "tag", directory / "input.conllu", "--lang", "oc").cpu_seconds)
    scores = evaluate_model(site, "pos", OCCITAN_DIRECTORY / "oc_ttb-ud-dev.conllu", "--lang", "oc")
    return {
        "Encoder tagging, CPU s for 10,000 uncached words": 10_000
        * (seconds[0] - seconds[1])
        / sum(map(len, sentences)),
        "First Occitan encoder training, CPU s": training.cpu_seconds,
        "Its accuracy on dev": scores["accuracy"],
    }


def import_semcor(site: LiveInstance, semcor_path: Path) -> None:
    site.run_command("import", WORDNET_PATH, *sorted(DATA_DIRECTORY.glob("wordnet/*/*-fra.tab")))
    site.run_command("import", semcor_path, "--corpus", "semcor", "--as", "gold")


def build_projection_command(translations_path: Path, aligner: str) -> tuple[object, ...]:
    options = ("--lang", "fr", "--translations", translations_path, "--aligner", aligner)
    return ("project", "semcor", "--corpus", "french", *options)


def measure_senses(checkout: Path, directory: Path) -> Figures:
    site = create_site(checkout, directory)
    import_semcor(site, SEMCOR_PATH)
    site.run_command(*build_projection_command(FRENCH_SEMCOR_PATH, "statistical"))
    training = measure_command(site, "train", "senses", "--lang", "fr", "--recipe", "encoder", "--no-refresh")
    return {
        "First French sense training, CPU s": training.cpu_seconds,
        "Its peak memory, MB": training.peak_megabytes,
        "Its F1": evaluate_model(site, "senses", FRENCH_WSD_PATH, "--lang", "fr")["f1"],
    }


def measure_projection(checkout: Path, directory: Path) -> Figures:
    site = create_site(checkout, directory)
    semcor_path, translations_path = write_semcor_subset(PROJECTED_DOCUMENT_COUNT, directory)
    import_semcor(site, semcor_path)
    projection = measure_command(site, *build_projection_command(translations_path, "encoder"))
    pair_paths = [DATA_DIRECTORY / "alignment" / f"hansards-en-fr.{suffix}" for suffix in ("src-tgt", "gold")]
    return {
        f"Projecting {PROJECTED_DOCUMENT_COUNT} documents with the encoder aligner, CPU s": projection.cpu_seconds,
        "Its alignment error rate": evaluate_model(site, "alignment", *pair_paths, "--aligner", "encoder")["aer"],
    }


def measure_unlisted_languages(checkout: Path, directory: Path) -> Figures:
    figures = {}
    for language, name in (("oc", "Occitan"), ("gsw", "Alsatian")):
        site = create_site(checkout, directory / language)
        import_transfer_data(site, language, UNLISTED_LANGUAGE)
        options = ("--from", *get_related_languages(language), "--recipe", "light", "--no-refresh")
        site.run_command("train", "pos", "--lang", UNLISTED_LANGUAGE, *options)
        scores = evaluate_model(site, "pos", *GOLD_PATHS[language], "--lang", UNLISTED_LANGUAGE)
        figures[f"{name} accuracy, `light`, with no tags and no starter list"] = scores["accuracy"]
    return figures


PARTS: dict[str, Callable[[Path, Path], Figures]] = {
    "environment": measure_environment,
    "tagger": measure_tagger,
    "senses": measure_senses,
    "projection": measure_projection,
    "unlisted": measure_unlisted_languages,
}
