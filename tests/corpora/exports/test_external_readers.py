"""udtools and NLTK accept the files that Orpail exports."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from corpora.core.document import Sentence, Token
from corpora.sample import load_sample
from models.services.projection.pipeline import ProjectionConfig, project_corpus
from tests.support.factories import make_corpus, submit_answers, submit_edit
from tests.support.format_io import write_file
from tests.support.import_export import (
    LENDER,
    SHORE,
    export_bytes,
    export_text,
    import_content,
    install_small_wordnet,
    read_zip,
)
from tests.support.parallel_data import make_source

pytestmark = pytest.mark.django_db

ENGLISH_SENTENCE = Sentence(
    [
        Token(1, "Pan_&_Sieve", "group", "PROPN", "NNP", misc="wnsn=1|pn=group", sense_keys="group%1:03:00::"),
        Token(2, "bank", "bank", "NOUN", "NN", misc="wnsn=1", sense=SHORE, sense_keys="bank%1:17:01::"),
        Token(3, "<gold>", upos="NOUN", gloss="or | aur", sense="new:a find"),
        Token(4, ".", upos="PUNCT"),
    ]
)


@pytest.fixture
def english(owner):
    """Two sentences, with a sense corrected in the second."""
    install_small_wordnet()
    corpus = make_corpus([ENGLISH_SENTENCE] * 2, members={owner: "manager"}, trusted=True, name="en", language="en")
    submit_answers(corpus, owner, {2: LENDER}, index=1, layer="sense")
    return corpus


@pytest.fixture
def french(owner, tmp_path):
    """A projection in which one sentence is corrected and validated, and another has been split."""
    source, lines = make_source(documents=2)
    config = ProjectionConfig("french.txt", write_file(tmp_path, "\n".join(lines)), "statistical")
    corpus = project_corpus(source=source, config=config, name="fr", language="fr")
    corpus.memberships.create(user=owner, role="manager")
    submit_answers(corpus, owner, {2: f"{SHORE}|3"}, layer="sense")
    submit_answers(corpus, owner, {3: "NOUN"}, validate=True)
    submit_edit(corpus, owner, "split-sentence", 4, index=1)
    return corpus


@pytest.fixture
def occitan(owner):
    """Plain text with a contraction, tagged by a person."""
    corpus = import_content("Parla al (vesin).\nÒc.\n", "a tale.txt", owner=owner).corpus
    submit_answers(corpus, owner, dict(enumerate(["VERB", "ADP", "DET", "PUNCT", "NOUN", "PUNCT", "PUNCT"], 1)))
    submit_answers(corpus, owner, {1: "INTJ", 2: "PUNCT"}, index=1)
    return corpus


def add_flat_trees(text):
    """Return `text` with a tag and a head for every token, which udtools requires for its other level 2 checks."""

    def attach_token(match):
        cells = match[0].split("\t")
        cells[3] = cells[3].replace("_", "X")
        cells[6:8] = ["0", "root"] if cells[0] == "1" else ["1", "dep"]
        return "\t".join(cells)

    return re.sub(r"^\d+\t.*", attach_token, text, flags=re.M)


def assert_valid(tmp_path, *texts):
    pytest.importorskip("udtools")
    assert all(texts)
    path = write_file(tmp_path, add_flat_trees("".join(texts)), "export.conllu")
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "2", path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "*** PASSED ***" in result.stderr + result.stdout, result.stderr


@pytest.mark.parametrize("status", ["gold", "all"])
def test_udtools_accepts_corrected_senses_projections_and_tagged_text(status, english, french, occitan, tmp_path):
    assert_valid(tmp_path, *(export_text(corpus, status=status) for corpus in (english, french, occitan)))


def test_udtools_accepts_the_french_sample_with_its_suggestions(tmp_path):
    assert_valid(tmp_path, export_text(load_sample()[3], status="all"))


def test_udtools_accepts_the_splits_of_a_release_joined_into_one_file(tmp_path):
    corpus = import_content(
        "".join(f"lo/DET mot{number}/NOUN\n" for number in range(30)), "words.txt", status="gold"
    ).corpus
    files = read_zip(export_bytes(corpus, "release"))
    assert_valid(tmp_path, *(files[f"oc_texts-ud-{split}.conllu"] for split in ("train", "dev", "test")))


@pytest.fixture
def read_with_nltk(tmp_path, monkeypatch):
    nltk = pytest.importorskip("nltk")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])

    def read_semcor(content, tag):
        write_file(tmp_path, content, "export.xml")
        reader = nltk.corpus.reader.SemcorCorpusReader(str(tmp_path), r".*\.xml", wordnet=None)
        return [list(sentence) for sentence in reader.tagged_sents("export.xml", tag=tag)]

    return read_semcor


def test_nltk_reads_english_senses_corrected_ones_too(english, read_with_nltk):
    first, second = read_with_nltk(export_text(english, "semcor"), "sem")
    assert [str(chunk) for chunk in first[:2]] == ["(group.n.01 (NE Pan & Sieve))", "(bank.n.01 bank)"]
    assert str(second[1]) == "(bank.n.02 bank)"


@pytest.mark.parametrize("status", ["gold", "all"])
def test_nltk_reads_the_words_and_tags_of_a_projection(status, french, read_with_nltk):
    first, *_ = read_with_nltk(export_text(french, "semcor", status=status), "both")
    assert [str(chunk) for chunk in first[:3]] == ["(DET le)", "(NOUN chien)", "(NOUN noir)"]
