"""A randomly mutated file gives a valid corpus or a `UserError` that names the file, never another exception."""

import random
import re

import pytest

from corpora import formats
from corpora.core.document import Document, Multiword
from corpora.exceptions import UserError
from corpora.formats import lexicons, parallel, wsd_keys
from corpora.formats.documents import iter_sentences
from corpora.sample import SAMPLE_DIRECTORY
from tests.support.format_io import read_content, read_sentences, serialize_documents, write_file

MUTANT_COUNT = 120
FILE_NAME = "mutant"
SEPARATORS = [b"\t", b"\n", b"\n\n", b" ", b";", b",", b"|", b"|||", b"="]
MARKUP = [b'"', b"<", b">", b"&", b"&#0;", b"&#xD800;", b"_", b"#", b"-", b"[", b"null", b"\\"]
NUMBERS = [b"0", b"99", b"9" * 5000, "²".encode()]
SPECIAL_BYTES = [b"\0", b"\xff", "\u00a0".encode()]
INSERTIONS = SEPARATORS + MARKUP + NUMBERS + SPECIAL_BYTES
TEI = '<TEI><text><body><p>Bonjorn <hi>a</hi> tots.<lb/></p><s><w pos="ADV">òc</w><pc>!</pc></s></body></text></TEI>'
TMX = '<tmx><body><tu><tuv lang="en"><seg>Yes.</seg></tuv><tuv lang="fr"><seg>Oui.</seg></tuv></tu></body></tmx>'
HANDWRITTEN_FILES = {
    "tei": TEI,
    "tmx": TMX,
    "webanno": "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.POS|PosValue\n\n1-1\t0-2\tÒc\tINTJ\n1-2\t2-3\t.\tPUNCT[1]\n",
    "slashed": "Lo/DET can/NOUN ./PUNCT\nÒc/INTJ !/PUNCT\n",
    "parallel": "en\tfr\nThe dog sleeps.\tLe chien dort.\nI am here.\tJe suis là.\n",
    "text": "L’òme d'aquí s'apèla Joan. Diga-me qu'es aquò !\n",
    "csv": "Titre;;\nMot n°;Forme;Glose;Catégorie\n0;a;un;une;DET\n1;;;;;PUNCT\n2;Hüs;maison;NOUN\n3;.;.;PUNCT\n",
}
EXPORT_FORMATS = [
    "conllu",
    "semcor",
    "semcor-sgml",
    "wsd-xml",
    "ufsac",
    "csv",
    "xlsx",
    "jsonl",
    "vertical",
    "pharaoh",
    "tei",
]


def build_export(format):
    sentences = next(formats.read_documents(SAMPLE_DIRECTORY / "fr.conllu")).sentences[4:6]
    sentences[0].multiwords = [Multiword(1, 2, "Lab")]
    return serialize_documents(format, [Document("a", sentences, {"genre": "tale"})], "fr")


def generate_mutants(content):
    """Yield copies of `content` with one to three random insertions, deletions or replacements."""
    rng = random.Random(content[:10])
    for _ in range(MUTANT_COUNT):
        fragments = re.split(rb"(\W)", content)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(fragments))
            length = rng.choice([0, 1, 1, 2, 20, len(fragments)])
            fragments[start : start + length] = [rng.choice([b"", rng.choice(INSERTIONS), rng.choice(fragments)])]
        yield b"".join(fragments)


def assert_read_or_rejected(content, format=""):
    """Assert that `content` gives an error with the file's name, or documents whose forms survive a CoNLL-U export."""
    try:
        _input_file, documents = read_content(content, FILE_NAME, format=format)
    except UserError as error:
        assert str(error).startswith(FILE_NAME)
        return
    exported_sentences = read_sentences(serialize_documents("conllu", documents), format="conllu")
    expected_forms = [sentence.forms for sentence in iter_sentences(documents)]
    assert [sentence.forms for sentence in exported_sentences] == expected_forms


@pytest.mark.parametrize("format", EXPORT_FORMATS)
def test_mutated_export_is_read_or_rejected(format):
    for mutant in generate_mutants(build_export(format)):
        assert_read_or_rejected(mutant)


@pytest.mark.parametrize("format", HANDWRITTEN_FILES)
def test_mutated_file_is_read_or_rejected_with_detected_and_explicit_format(format):
    for mutant in generate_mutants(HANDWRITTEN_FILES[format].encode()):
        assert_read_or_rejected(mutant)
        assert_read_or_rejected(mutant, format)


@pytest.mark.parametrize("format", [name for name, format in formats.FORMATS.items() if format.is_readable])
def test_file_in_another_format_is_read_or_rejected(format):
    for content in [b"", b"\n", *map(build_export, EXPORT_FORMATS), *HANDWRITTEN_FILES.values()]:
        assert_read_or_rejected(content, format)


@pytest.mark.parametrize(
    ("content", "reader"),
    [
        (b"d0.s0.t0 bank%1:17:01::\nd0 d0.s0.t1 bn:00008363n/0.5 !! lemma=bank#n\n", wsd_keys.read_keys),
        (b"form\ttag\nlo\tDET\ncan\tNOUN\tcan\n", lexicons.read_tag_entries),
        (b"awer\taber\nbi\tbei\n", lexicons.read_word_pairs),
        (b"le chien ||| 0-0 1-1\noui ||| \n", lambda input_file: parallel.read_translations(input_file, [2, 1])),
    ],
)
def test_mutated_list_is_read_or_rejected(content, reader, tmp_path):
    for mutant in generate_mutants(content):
        try:
            list(reader(formats.InputFile(write_file(tmp_path, mutant, FILE_NAME))))
        except UserError as error:
            assert str(error).startswith(FILE_NAME)
