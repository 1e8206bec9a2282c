"""Projecting a stored corpus, and the `project`, `align` and `evaluate alignment` commands."""

import json
import signal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.models import Corpus
from harness.live_instance import LiveInstance
from models.models import ModelVersion
from models.services.projection import coverage
from models.services.projection.pipeline import ProjectionConfig, Projector, prepare_projection, project_corpus
from tests.support.factories import export_conllu, get_rows, make_corpus, submit_answers
from tests.support.format_io import write_file
from tests.support.parallel_data import LINKS, LONG_PAIR_COUNT, NOUNS, PAIRS, make_source

pytestmark = pytest.mark.django_db


def make_file_config(tmp_path, lines):
    return ProjectionConfig("french.txt", write_file(tmp_path, "\n".join(lines) + "\n", "french.txt"), "statistical")


def project_into_french(source, config, **options):
    return project_corpus(source=source, config=config, **{"name": "French", "language": "fr", **options})


def run_command(*arguments):
    call_command(*map(str, arguments), stdout=(output := StringIO()), stderr=StringIO())
    return output.getvalue()


@pytest.mark.parametrize("trusted", [True, False])
def test_tags_senses_and_links_are_projected_as_suggestions_from_gold_or_suggestions(tmp_path, trusted):
    source, lines = make_source(trusted=trusted, licence="CC0")
    corpus = project_into_french(source, make_file_config(tmp_path, lines))
    view = get_rows(corpus)[0].get_view(SYSTEM_VIEWER)
    tokens = view.get_displayed_sentence().tokens
    assert [(token.form, token.upos, token.sense) for token in tokens[1:3]] == [
        ("chien", "NOUN", NOUNS["dog"][1]),
        ("noir", "ADJ", ""),
    ]
    assert {(link - 1, token.id - 1) for token in tokens for link in token.links} == LINKS
    assert view.get_suggestions(tokens[1], "sense")[0].origin == "projection" and not view.is_gold
    assert (corpus.source, corpus.layers, corpus.licence) == (source, ["tag", "sense", "links"], "CC0")


def test_sentences_inherit_their_split_and_documents_their_name_and_metadata(tmp_path):
    source, lines = make_source()
    corpus = project_into_french(source, make_file_config(tmp_path, lines))
    assert [row.split for row in get_rows(corpus)] == [row.split for row in get_rows(source)]
    first = corpus.documents.order_by("pk")[0]
    assert (first.name, first.metadata) == ("text 0", {"genre": "fable", "translator": "french.txt"})


def test_a_correction_in_the_source_is_what_is_projected(tmp_path, members, owner):
    source, lines = make_source(members=members, trusted=False, layers=["sense"])
    submit_answers(source, owner, {3: "02114100-n"}, layer="sense")
    assert (
        get_rows(project_into_french(source, make_file_config(tmp_path, lines)))[0].content.tokens[1].sense
        == "02114100-n"
    )


def test_translations_with_warnings_come_first_in_review_and_are_reported(tmp_path):
    source, lines = make_source()
    lines[40] = ""
    lines[70] = "le chien " * 9
    corpus = project_into_french(source, make_file_config(tmp_path, lines))
    assert {row.content.get_comment("warning") for row in corpus.sentences.order_by("-priority")[:2]} == {
        "empty",
        "looping",
    }
    total = coverage.get_corpus_coverage(corpus)
    assert (total.documents, total.sentences, total.warnings) == (4, len(PAIRS), {"empty": 1, "looping": 1})
    assert 95 < total.projected_percent < 100


def test_coverage_keeps_its_stored_json_keys(tmp_path):
    source = make_corpus(["dog/NOUN/dog/02084071-n", "yes/INTJ"], language="en")
    corpus = project_into_french(source, make_file_config(tmp_path, ["chien ||| 0-0", ". ||| "]))
    assert corpus.documents.get().coverage == {
        "documents": 1,
        "sentences": 2,
        "words": 2,
        "linked": 1,
        "senses": 1,
        "carried": 1,
        "faulty": 1,
        "warnings": {"empty": 1},
    }


def test_moses_links_count_the_words_of_a_multiword_token(tmp_path):
    source = make_corpus(["the/DET interest_rate/NOUN/interest_rate/13319032-n", "yes/INTJ"], language="en")
    first, second = get_rows(
        project_into_french(source, make_file_config(tmp_path, ["le taux d&apos; intérêt ||| 0-0 1-3 2-1", "oui ||| "]))
    )
    assert first.content.forms == ["le", "taux", "d'", "intérêt"]
    assert (first.content.tokens[1].sense, first.content.tokens[1].span[-1]) == ("13319032-n", 4)
    assert second.content.tokens[0].links == ()


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["a b ||| 1-1 2-2", "c ||| 1-1"], "line 1.*1-based"),
        (["a b"], "1 lines for 2"),
        (["a", "b", "c"], "3 lines for 2"),
    ],
)
def test_translations_that_do_not_fit_are_rejected_and_nothing_is_stored(tmp_path, lines, cause):
    source = make_corpus(["he left", "yes"], language="en")
    with pytest.raises(UserError, match=f"french.txt.*{cause}"):
        project_into_french(source, make_file_config(tmp_path, lines))
    assert Corpus.objects.count() == 1


def test_a_file_for_the_first_documents_serves_only_for_those(tmp_path):
    source, lines = make_source()
    config = make_file_config(tmp_path, lines[: len(lines) // 2])
    with pytest.raises(UserError, match="64 lines for 128 sentences"):
        project_into_french(source, config)
    assert project_into_french(source, config, documents=2).documents.count() == 2


def test_a_file_for_more_documents_serves_a_source_that_has_the_first_ones_unless_its_lines_are_shifted(tmp_path):
    lengths = [3, 9, 1, 7, 2, 12, 4, 10, 5, 11, 2, 8]
    source = make_corpus([" ".join(["dog"] * length) for length in lengths], language="en")
    lines = [" ".join(["chien"] * length) for length in lengths]
    with pytest.raises(UserError, match="14 lines for 12"):
        project_into_french(source, make_file_config(tmp_path, ["titre", *lines, "suite"]))
    corpus = project_into_french(source, make_file_config(tmp_path, [*lines, "suite", "fin"]))
    assert [row.content.text for row in get_rows(corpus)] == lines


@pytest.mark.parametrize("use_for_training", [True, False])
def test_a_document_is_the_same_whichever_worker_projects_it(tmp_path, monkeypatch, use_for_training):
    monkeypatch.setattr("models.services.projection.projector.PRECOMPUTED_WARMUP_SENTENCE_COUNT", 1)
    monkeypatch.setattr("models.services.projection.checkpoints.CHECKPOINTS", (60,))
    source, lines = make_source(use_for_training=use_for_training)
    config = make_file_config(tmp_path, lines)
    corpus = project_into_french(source, config)
    expected = [row.content for row in get_rows(corpus)]
    assert ModelVersion.objects.filter(kind="aligner").count() == (2 if use_for_training else 0)
    corpus.delete()

    for document_id in reversed(prepare_projection(Projector(source, "fr", config), name="Again")):
        Projector(source, "fr", config).project_documents([document_id])
    assert [row.content for row in get_rows(Corpus.objects.get(name="Again"))] == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"name": "English"}, "already a corpus"),
        ({"language": "en"}, "already in that language"),
        ({"name": " "}, "a name"),
    ],
)
def test_a_taken_name_or_the_same_language_is_rejected(tmp_path, options, cause):
    source, lines = make_source()
    with pytest.raises(UserError, match=cause):
        project_into_french(source, make_file_config(tmp_path, lines), **options)


def test_projecting_more_later_keeps_the_work_done_on_the_first_documents(tmp_path, admin):
    source, lines = make_source()
    corpus = project_into_french(source, config := make_file_config(tmp_path, lines), documents=1)
    submit_answers(corpus, admin, {2: "PROPN"}, validate=True)
    gold = export_conllu(corpus)
    assert project_into_french(source, config) == corpus
    assert [row.content.forms for row in get_rows(corpus)] == [line.split() for line in lines]
    assert export_conllu(corpus) == gold and "PROPN" in gold


def test_a_cancelled_projection_shows_only_whole_documents(tmp_path):
    def cancel_after_two_documents(done, total, step):
        if Corpus.objects.get(name="French").documents.filter(is_published=True).count() == 2:
            raise KeyboardInterrupt

    source, lines = make_source()
    with pytest.raises(KeyboardInterrupt):
        project_into_french(source, make_file_config(tmp_path, lines), progress=cancel_after_two_documents)
    corpus = Corpus.objects.published().get(name="French")
    assert (corpus.documents.filter(is_published=True).count(), corpus.sentences.count()) == (2, len(lines) // 2)


def test_a_document_that_two_workers_project_at_once_is_stored_once(tmp_path):
    source, lines = make_source()
    first_projector, second_projector = (Projector(source, "fr", make_file_config(tmp_path, lines)) for _ in range(2))
    pending = prepare_projection(first_projector, name="French")
    calls = []

    def run_other_worker(*step):
        calls.append(step)
        if len(calls) == 2:
            second_projector.project_documents(prepare_projection(second_projector, name="French"))

    first_projector.project_documents(pending, run_other_worker)
    assert [row.content.forms for row in get_rows(Corpus.objects.get(name="French"))] == [
        line.split() for line in lines
    ]


KILLED_PROJECTION_SCRIPT = """
import os, pathlib
from models.services.projection import pipeline, projector as projection
from tests.support.parallel_data import make_source

def add_sentences_then_kill(document, *arguments, add=projection.add_sentences, **options):
    add(document, *arguments, **options)
    if document.name == "text 2":
        os.kill(os.getpid(), 9)

source, lines = make_source()
(path := pathlib.Path("french.txt")).write_text("\\n".join(lines))
projection.add_sentences = add_sentences_then_kill
config = projection.ProjectionConfig("f", path, "statistical")
pipeline.project_corpus(source=source, name="French", language="fr", config=config)
"""


@pytest.mark.slow
def test_a_projection_killed_while_it_writes_is_visible_by_document_and_resumes(tmp_path):
    """Data rule 6."""
    with LiveInstance(tmp_path / "home") as site:
        site.run_command("migrate")
        assert site.try_command("shell", "--command", KILLED_PROJECTION_SCRIPT)[0] == -signal.SIGKILL
        lines = (tmp_path / "french.txt").read_text().split("\n")
        assert site.run_command("export", "French", "--all", "--format", "lines").splitlines() == lines[:64]
        arguments = "--corpus", "French", "--lang", "fr", "--translations", "french.txt", "--aligner", "statistical"
        assert "Documents: 4. Sentences: 128." in site.run_command("project", "English", *arguments)
        assert site.run_command("export", "French", "--all", "--format", "lines").splitlines() == lines


@pytest.mark.parametrize(("engine", "cause"), [("moses", "no translator “moses”"), ("phrase-based", "Train one first")])
def test_the_command_names_what_is_wrong_with_a_translator(engine, cause):
    make_source()
    with pytest.raises(CommandError, match=cause):
        run_command("project", "English", "--corpus", "French", "--lang", "fr", "--translator", engine)


def test_align_writes_a_line_of_links_for_each_line_and_learns_from_projections_in_either_direction(tmp_path):
    source, lines = make_source()
    project_into_french(source, make_file_config(tmp_path, lines))
    for text in "the black dog ||| le chien noir", "le chien noir ||| the black dog":
        assert (
            run_command("align", write_file(tmp_path, f"\n{text}\n"), "--aligner", "statistical") == "\n0-0 1-2 2-1\n"
        )


def test_evaluate_finds_the_pairs_beside_the_gold_links(tmp_path):
    write_file(tmp_path, "".join(f"{' '.join(a)} ||| {' '.join(b)}\n" for a, b in PAIRS), "fables.src-tgt")
    gold = write_file(
        tmp_path,
        "1-1 2-3 3-2 4-4 5-5 6-6 7p7\n" * LONG_PAIR_COUNT + "1-1 2-2 3-3 4-4 5-5\n" * (128 - LONG_PAIR_COUNT),
        "fables.gold",
    )
    result = json.loads(run_command("evaluate", "alignment", gold, "--aligner", "statistical", "--json"))
    assert (result["aer"], result["pairs"]) == (0, 128)
