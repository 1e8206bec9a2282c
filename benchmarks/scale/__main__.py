"""Time every page, API call and command on the sample, on SemCor in English and French, and on many copies of that."""

import argparse
import json
import shutil
import tempfile
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from benchmarks.datasets import (
    DATA_DIRECTORY,
    FRENCH_WORDNET_PATH,
    FRENCH_WSD_PATH,
    SEQUOIA_DIRECTORY,
    WORDNET_PATH,
    write_semcor_subset,
)
from benchmarks.measurement import COMMAND_TABLE_HEADER, print_table, report_command
from benchmarks.scale import endpoints
from harness import servers
from harness.live_instance import LiveInstance

TRAINING_OPTIONS = ("--lang", "fr", "--recipe", "light")


def call_populate(site, function_name, *arguments):
    """Call a function of `benchmarks.scale.populate` in the Django shell of `site`, and return what it prints."""
    return site.run_python(f"from benchmarks.scale import populate; populate.{function_name}(*{arguments!r})")


def build_sample(site):
    """Load the sample, train its French models and simulate a team's review."""
    site.run_command("migrate")
    site.run_python("from corpora.sample import load_sample; load_sample()")
    for kind in ("pos", "senses"):
        report_command(f"`train {kind}`", site, "train", kind, "--sample", *TRAINING_OPTIONS)
    call_populate(site, "simulate_team_review")


def build_semcor(site, document_count):
    """Import and project SemCor's first `document_count` documents (None: all), train, and simulate a review."""
    semcor_path, translations_path = write_semcor_subset(document_count, site.home.parent)
    treebank_path = SEQUOIA_DIRECTORY / "fr_sequoia-ud-dev.conllu"
    site.run_command("import", WORDNET_PATH, FRENCH_WORDNET_PATH)
    site.run_command("import", treebank_path, "--corpus", "sequoia", "--lang", "fr", "--as", "gold")
    report_command("`import` SemCor", site, "import", semcor_path, "--corpus", "semcor", "--as", "gold")
    options = ("--lang", "fr", "--translations", translations_path, "--aligner", "statistical")
    report_command("`project` it", site, "project", "semcor", "--corpus", "semcor-fr", *options)
    for kind in ("pos", "senses"):
        report_command(f"`train {kind}`, and refresh the suggestions", site, "train", kind, *TRAINING_OPTIONS)
    call_populate(site, "simulate_team_review")


def get_or_build_home(home, build):
    """Return the data directory `home`, which `build(site)` fills unless an earlier run completed it."""
    if not home.exists():
        incomplete_home = home.with_name("incomplete")
        shutil.rmtree(incomplete_home, ignore_errors=True)
        with LiveInstance(incomplete_home) as site:
            build(site)
        incomplete_home.rename(home)
    return home


def time_commands(site, corpus_name, size_name):
    output_path = site.home.with_name("output")
    report_command(f"`signin-link`, {size_name}", site, "signin-link", "admin")
    report_command(f"`export` the French gold, {size_name}", site, "export", corpus_name, "-o", output_path)
    report_command(f"`export --all` the French, {size_name}", site, "export", corpus_name, "--all", "-o", output_path)
    report_command(f"`backup`, {size_name}", site, "backup", output_path.with_suffix(".zip"))


def time_model_commands(site):
    test_path = SEQUOIA_DIRECTORY / "fr_sequoia-ud-test.conllu"
    key_path = FRENCH_WSD_PATH.with_name("semeval2013-fr-dev.gold.key.txt")
    pairs_path = DATA_DIRECTORY / "alignment" / "hansards-en-fr.src-tgt"
    report_command("`tag` 10,000 words", site, "tag", test_path, "--lang", "fr")
    report_command("`evaluate pos` on them", site, "evaluate", "pos", test_path, "--lang", "fr")
    report_command("`disambiguate` five articles", site, "disambiguate", FRENCH_WSD_PATH, "--lang", "fr")
    report_command("`evaluate senses` on them", site, "evaluate", "senses", FRENCH_WSD_PATH, key_path, "--lang", "fr")
    report_command("`align` 147 pairs", site, "align", pairs_path, "--aligner", "statistical")


def time_size(size_name, source_home, copy_count, server_url):
    """Return the median timings by label, on a copy of `source_home` that holds its documents `copy_count` times.

    The copy is in SQLite if `server_url` is empty. Otherwise it is in a new database of that PostgreSQL, and only
    the review path is timed.
    """
    database_url = servers.create_database(server_url) if server_url else ""
    with (
        tempfile.TemporaryDirectory() as directory,
        LiveInstance(Path(directory, "home"), DATABASE_URL=database_url) as site,
    ):
        if database_url:
            backup_path = Path(directory, "backup.zip")
            LiveInstance(source_home).run_command("backup", backup_path)
            site.run_command("restore", backup_path)
        else:
            shutil.copytree(source_home, site.home)
        call_populate(site, "duplicate_documents", copy_count)
        if database_url:
            call_populate(site, "analyze_tables")
        parameters = json.loads(call_populate(site, "print_url_parameters"))
        timer = endpoints.RequestTimer(site.start_server(), database_url)
        endpoints.time_annotator_requests(timer, site, parameters)
        if not database_url:
            endpoints.time_admin_requests(timer, site, parameters)
            time_commands(site, parameters["corpus_name"], size_name)
            if copy_count == 1 and not parameters["sample"]:
                time_model_commands(site)
        return timer.compute_medians()


def print_medians(medians_by_size):
    rows = []
    for label in next(iter(medians_by_size.values())):
        timings = [medians[label] for medians in medians_by_size.values()]
        rows.append([label, *(f"{cpu_ms:,.0f} ({elapsed_ms:,.0f})" for elapsed_ms, cpu_ms in timings)])
    print_table(["CPU ms (elapsed)", *medians_by_size], rows)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--times", type=int, default=10, help="copies of SemCor in the largest size; 1 omits it")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--documents", type=int, metavar="N", help="only SemCor's first N documents")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="keep the built data here, for later runs")
    options = parser.parse_args()
    database = servers.start_postgresql(durable=True) if options.database == "postgresql" else nullcontext("")
    with database as server_url, tempfile.TemporaryDirectory() as temporary_directory:
        print_table(COMMAND_TABLE_HEADER)
        directory = (options.keep or Path(temporary_directory)).resolve()
        sample_home = get_or_build_home(directory / "sample-all", build_sample)
        semcor_home = get_or_build_home(
            directory / f"semcor-{options.documents or 'all'}", partial(build_semcor, document_count=options.documents)
        )
        sizes = {"Sample": (sample_home, 1), "SemCor": (semcor_home, 1)}
        if options.times > 1:
            sizes[f"{options.times} SemCors"] = (semcor_home, options.times)
        print_medians({name: time_size(name, home, count, server_url) for name, (home, count) in sizes.items()})


if __name__ == "__main__":
    main()
