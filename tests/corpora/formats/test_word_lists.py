"""Lexicons in the layouts of Lefff, UniMorph and Orpail's own export, and the order of word pairs."""

import pytest

from corpora import formats
from corpora.formats import lexicons
from tests.support.format_io import write_file

FINITE = "Tense=Pres|VerbForm=Fin"
LEXICONS = {
    "Lefff": (
        "lunes\tnc\tlune\tfp\nil\tcln\til\t3ms\nvit\tv\tvivre\tP3s\nrie\tv\trire\tS13s\nvite\tadv\tvite\t\n",
        [
            ("lunes", "NOUN", "lune", "Gender=Fem|Number=Plur"),
            ("il", "PRON", "il", "Gender=Masc|Number=Sing|Person=3"),
            ("vit", "VERB", "vivre", f"Mood=Ind|Number=Sing|Person=3|{FINITE}"),
            ("rie", "VERB", "rire", f"Mood=Sub|Number=Sing|Person=1|{FINITE}"),
            ("rie", "VERB", "rire", f"Mood=Sub|Number=Sing|Person=3|{FINITE}"),
            ("vite", "ADV", "vite", ""),
        ],
    ),
    "UniMorph": (
        "luna\tlunas\tN;FEM;PL\n\nanar\tvau\tV;IND;PRS;1;SG\nanar\tanava\tV;IND;PST;IPFV;3;SG\n",
        [
            ("lunas", "NOUN", "luna", "Gender=Fem|Number=Plur"),
            ("vau", "VERB", "anar", f"Mood=Ind|Number=Sing|Person=1|{FINITE}"),
            ("anava", "VERB", "anar", "Mood=Ind|Number=Sing|Person=3|Tense=Imp|VerbForm=Fin"),
        ],
    ),
    "frequencies": (
        "lemma,upos,form,feats,frequency\nme,PRON,'-me,,3\n.,PUNCT,.,,9\nluna,NOUN,lunas,Number=Plur,1\n",
        [("-me", "PRON", "me", ""), (".", "PUNCT", ".", ""), ("lunas", "NOUN", "luna", "Number=Plur")],
    ),
}


@pytest.mark.parametrize("layout", LEXICONS)
def test_a_lexicon_gives_form_tag_lemma_and_features(layout, tmp_path):
    content, expected = LEXICONS[layout]
    input_file = formats.InputFile(write_file(tmp_path, content))
    entries = lexicons.read_tag_entries(input_file)
    assert formats.detect_format(input_file) == "lexicon"
    assert [(entry.word, entry.value, entry.key_or_lemma, entry.features) for entry in entries] == expected


@pytest.mark.parametrize(
    "content",
    ["de;gsw\nMond;Mund\n", "Alsacien,Allemand\nMund,Mond\n", "traduction\tforme\nMond\tMund\n", "Mund\tMond\n"],
)
def test_a_header_sets_the_order_of_word_pairs(content, tmp_path):
    assert list(lexicons.read_word_pairs(formats.InputFile(write_file(tmp_path, content)))) == [("Mund", "Mond")]
