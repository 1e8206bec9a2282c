"""Small tagged texts for the taggers' tests. They are model-labelled."""

from models.pos.data import build_target_example
from tests.support.factories import make_sentence

OCCITAN = [
    "Lo/DET/lo can/NOUN/can manja/VERB/manjar ./PUNCT/.",
    "La/DET/lo femna/NOUN/femna canta/VERB/cantar ./PUNCT/.",
    "Los/DET/lo cans/NOUN/can manjan/VERB/manjar amb/ADP/amb lo/DET/lo gat/NOUN/gat ./PUNCT/.",
    "Las/DET/lo femnas/NOUN/femna parlan/VERB/parlar e/CCONJ/e cantan/VERB/cantar ./PUNCT/.",
    "Lo/DET/lo vesin/NOUN/vesin parla/VERB/parlar amb/ADP/amb la/DET/lo filha/NOUN/filha ./PUNCT/.",
    "La/DET/lo filha/NOUN/filha dança/VERB/dançar e/CCONJ/e canta/VERB/cantar ./PUNCT/.",
]
CATALAN = [
    f"{determiner} {noun}/NOUN {verb}/VERB {rest}./PUNCT"
    for determiner in ("El/DET", "Aquest/DET")
    for noun in ("gos", "veí", "home")
    for verb in ("menja", "parla")
    for rest in ("", "i/CCONJ balla/VERB ", "sense/ADP el/DET gat/NOUN ", "molt/ADV ")
]
# The same sentences in an invented spelling, which has no word list.
RESPELLED_CATALAN = [
    line.replace("menja", "manja").replace("sense", "sens").replace(" i/", " e/").replace("molt", "mot")
    for line in CATALAN
]


def make_examples(lines):
    return [build_target_example(make_sentence(line)) for line in lines]


def strip_annotations(lines):
    return [" ".join(make_sentence(line).forms) for line in lines]
