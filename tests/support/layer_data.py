"""Small texts with lemmas, features and glosses. They are model-labelled."""

from corpora.core.document import Sentence, Token

BUNDLES = {
    "ms": "Gender=Masc|Number=Sing",
    "mp": "Gender=Masc|Number=Plur",
    "fs": "Gender=Fem|Number=Sing",
    "fp": "Gender=Fem|Number=Plur",
    "3s": "Number=Sing|Person=3",
    "3p": "Number=Plur|Person=3",
}


def make_annotated_sentence(line):
    """Parse `line`: space-separated `form/UPOS/lemma/features/gloss` words. The features may be a key of `BUNDLES`."""
    tokens = []
    for token_id, word in enumerate(line.split(" "), 1):
        form, upos, lemma, bundle, gloss = [*word.split("/"), "", ""][:5]
        tokens.append(Token(token_id, form, lemma, upos, feats=BUNDLES.get(bundle, bundle), gloss=gloss))
    return Sentence(tokens)


def make_clauses(subjects_by_number, verbs_by_number):
    """Return a sentence for each subject and each verb of the same number."""
    return [
        make_annotated_sentence(f"{subject} {verb} ./PUNCT/.//.")
        for subjects, verbs in zip(subjects_by_number, verbs_by_number, strict=True)
        for subject in subjects
        for verb in verbs
    ]


OCCITAN = make_clauses(
    [
        ["Lo/DET/lo/ms/le can/NOUN/can/ms/chien", "La/DET/lo/fs/le femna/NOUN/femna/fs/femme"],
        [
            "Los/DET/lo/mp/le cans/NOUN/can/mp/chien",
            "Las/DET/lo/fp/le femnas/NOUN/femna/fp/femme",
            "Las/DET/lo/fp/le filhas/NOUN/filha/fp/fille",
        ],
    ],
    [
        ["manja/VERB/manjar/3s/manger", "canta/VERB/cantar/3s/chanter", "parla/VERB/parlar/3s/parler"],
        ["manjan/VERB/manjar/3p/manger", "cantan/VERB/cantar/3p/chanter"],
    ],
)
CATALAN = make_clauses(
    [
        ["El/DET/el/ms gat/NOUN/gat/ms", "El/DET/el/ms llop/NOUN/llop/ms", "La/DET/el/fs dona/NOUN/dona/fs"],
        ["Els/DET/el/mp gats/NOUN/gat/mp", "Els/DET/el/mp llops/NOUN/llop/mp", "Les/DET/el/fp dones/NOUN/dona/fp"],
    ],
    [["menja/VERB/menjar/3s", "parla/VERB/parlar/3s"], ["mengen/VERB/menjar/3p", "parlen/VERB/parlar/3p"]],
)
