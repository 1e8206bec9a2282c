"""An invented wordnet of 15 synsets, with English and French entries and a tiny French training corpus."""

import io

from msgspec.structs import replace

from corpora.formats.wordnet import LexiconEntry, Synset
from models.common.serialization import read_model_archive, write_model_archive
from models.wsd.archive import deserialize_classifier, serialize_classifier
from models.wsd.data import DocumentChunk, Instance, Lexicons
from tests.support.factories import make_sentence

SHORE, BANK, RIVER, MONEY, FISH, LOAN = (f"0000000{number}-n" for number in range(1, 7))
RODENT, DEVICE, CHEESE, COMPUTER, RATE, PARIS, INTEREST = (f"000000{number}-n" for number in range(11, 18))
SWIM, PAY = "00000021-v", "00000022-v"
SYNSETS = [
    Synset(SHORE, ("bank", "shore"), "land beside a river", ("they fished from the banks",), "noun.object"),
    Synset(BANK, ("bank",), "a business that keeps money and makes a loan", (), "noun.group"),
    Synset(RIVER, ("river",), "flowing water with fish", (), "noun.object"),
    Synset(MONEY, ("money",), "what one pays with", (), "noun.possession"),
    Synset(FISH, ("fish",), "an animal that swims in a river", (), "noun.animal"),
    Synset(LOAN, ("loan",), "money that is lent", (), "noun.possession", (("@", MONEY),)),
    Synset(RODENT, ("mouse",), "an animal that eats cheese", (), "noun.animal"),
    Synset(DEVICE, ("mouse",), "a device for a computer", (), "noun.artifact"),
    Synset(CHEESE, ("cheese",), "food from milk", (), "noun.food"),
    Synset(COMPUTER, ("computer",), "a machine that calculates", (), "noun.artifact"),
    Synset(RATE, ("interest_rate",), "the price of a loan", ("interest rates rose",), "noun.possession"),
    Synset(INTEREST, ("interest",), "a wish to know", (), "noun.cognition"),
    Synset(PARIS, ("Paris",), "the capital of France", (), "noun.location"),
    Synset(SWIM, ("swim",), "move through water", (), "verb.motion"),
    Synset(PAY, ("pay",), "give money", (), "verb.possession"),
]
ENGLISH = [LexiconEntry(lemma.lower(), synset.id, sense_number=1) for synset in SYNSETS for lemma in synset.lemmas]
FRENCH = [
    LexiconEntry(word, synset)
    for word, synsets in {
        "souris": [RODENT, DEVICE],
        "fromage": [CHEESE],
        "ordinateur": [COMPUTER],
        "rivière": [RIVER],
        "argent": [MONEY],
        "taux d'intérêt": [RATE],
        "intérêt": [INTEREST],
        "banque": [BANK, SHORE],
        "nager": [SWIM],
    }.items()
    for synset in synsets
]
LEXICONS = Lexicons(SYNSETS, ENGLISH, FRENCH)
# Two senses of `banque`: a river bank, and a financial bank.
MUDDY = f"la/DET/le banque/NOUN/banque/{SHORE} boueuse/ADJ/boueux de/ADP/de la/DET/le rivière/NOUN/rivière/{RIVER}"
RICH = f"une/DET/un banque/NOUN/banque/{BANK} privée/ADJ/privé a/VERB/avoir argent/NOUN/argent/{MONEY}"
LINES = [MUDDY, RICH] * 6


def make_chunk(sentence, **instance_fields):
    """Return a chunk of `sentence` alone, with an instance for each token that has a sense."""
    instances = [
        Instance(0, index, senses=(token.sense,), **instance_fields)
        for index, token in enumerate(sentence.tokens)
        if token.sense
    ]
    return DocumentChunk([sentence], instances)


def make_chunks(lines=LINES, **instance_fields):
    """Return a chunk for each of `lines`, which are in the notation of `make_sentence`."""
    return [make_chunk(make_sentence(line), **instance_fields) for line in lines]


def predict_sense(classifier, line, head_index, **options):
    """Return the most probable synset id of the token at `head_index` in `line`, or None if it has no candidate."""
    chunk = DocumentChunk([make_sentence(line)], [Instance(0, head_index)])
    [ranking] = classifier.rank_senses(chunk, **options)
    return ranking[0][0] if ranking else None


def build_projected_sentence(line, source_line):
    """Return the sentence `line`, with each token linked to the token at the same position in `source_line`."""
    sentence = make_sentence(line)
    tokens = [replace(token, links=(token.id,)) for token in sentence.tokens]
    return replace(sentence, tokens=tokens, source=make_sentence(source_line).tokens)


def reload_classifier(classifier):
    """Return `classifier` after writing it to an archive and reading it back."""
    file = io.BytesIO()
    write_model_archive(file, {}, serialize_classifier(classifier))
    _metadata, data = read_model_archive(file)
    return deserialize_classifier(data, format_version=2)
