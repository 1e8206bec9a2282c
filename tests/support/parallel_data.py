"""A small synthetic English-French parallel text with known word links."""

from itertools import product

from corpora.core.document import Sentence, Token

NOUNS = {
    "dog": ("chien", "02084071-n"),
    "cat": ("chat", "02121620-n"),
    "horse": ("cheval", "02374451-n"),
    "bird": ("oiseau", "01503061-n"),
}
VERBS = {"sees": "voit", "hears": "entend", "follows": "suit"}
COLOURS = {"black": "noir", "red": "rouge", "green": "vert", "yellow": "jaune", "grey": "gris", "pink": "rose"}
# The adjective follows its noun in French.
LINKS = {(0, 0), (1, 2), (2, 1), (3, 3), (4, 4), (5, 5), (6, 6)}

_WORDS = {"the": "le", "a": "un", "is": "est", ".": "."} | VERBS | COLOURS | {noun: NOUNS[noun][0] for noun in NOUNS}
_LONG = [
    ["the", colour, subject, verb, "a", other, "."]
    for colour, subject, verb, other in product(COLOURS, NOUNS, VERBS, NOUNS)
    if subject != other
][::4]
_SHORT = [["the", noun, "is", colour, "."] for noun, colour in product(NOUNS, COLOURS)] * 4
# The first LONG_PAIR_COUNT pairs have LINKS, and the others are aligned monotonically.
LONG_PAIR_COUNT = len(_LONG)
PAIRS = [(words, [_WORDS[words[index]] for index in (0, 2, 1, 3, 4, 5, 6)]) for words in _LONG]
PAIRS += [(words, [_WORDS[word] for word in words]) for words in _SHORT[: 128 - LONG_PAIR_COUNT]]
TAGS = (
    {"the": "DET", "a": "DET", "is": "AUX", ".": "PUNCT"} | dict.fromkeys(VERBS, "VERB") | dict.fromkeys(COLOURS, "ADJ")
)


def make_annotated_sentence(words):
    senses = [NOUNS[word][1] if word in NOUNS else "" for word in words]
    return Sentence(
        [Token(id, word, word, TAGS.get(word, "NOUN"), sense=senses[id - 1]) for id, word in enumerate(words, 1)]
    )


def make_source(documents=4, members=None, trusted=True, **settings):
    """Create an English corpus. Return it with the lines of its French translation."""
    from corpora.models import Corpus
    from corpora.services.sentences import add_sentences

    corpus = Corpus.objects.create(name="English", language="en", **settings)
    for user, role in (members or {}).items():
        corpus.memberships.create(user=user, role=role)
    lines = []
    for number in range(documents):
        pairs = PAIRS[number::documents]
        document = corpus.documents.create(name=f"text {number}", is_published=True, metadata={"genre": "fable"})
        add_sentences(document, [make_annotated_sentence(source) for source, _ in pairs], is_imported_gold=trusted)
        lines += [" ".join(target) for _, target in pairs]
    return corpus, lines
