"""Synthetic corpora of any size, for tests in which real processes must have work to do."""

import random

# The alternatives for each position of a sentence, as (English form, French form, UPOS, synset).
WORD_CHOICES = [
    [("the", "le", "DET", ""), ("a", "un", "DET", "")],
    [("dog", "chien", "NOUN", "02084071-n"), ("cat", "chat", "NOUN", "02121620-n"), ("child", "enfant", "NOUN", "")],
    [("sleeps", "dort", "VERB", "00014742-v"), ("sings", "chante", "VERB", ""), ("eats", "mange", "VERB", "")],
    [("here", "ici", "ADV", ""), ("often", "souvent", "ADV", ""), ("well", "bien", "ADV", "")],
]


def _generate_sentences(count):
    """Return `count` sentences, the same on every call. Each ends with its index, so no two are equal."""
    rng = random.Random(count)
    return [[*map(rng.choice, WORD_CHOICES), (str(index), str(index), "NUM", "")] for index in range(count)]


def write_corpus(path, document_count, sentences_per_document):
    """Write an English CoNLL-U file at `path`, and return `path`."""
    with path.open("w") as file:
        for index, words in enumerate(_generate_sentences(document_count * sentences_per_document)):
            if index % sentences_per_document == 0:
                file.write(f"# newdoc id = d{index // sentences_per_document}\n")
            for token_id, (form, _french_form, tag, synset) in enumerate(words, 1):
                misc = f"Synset={synset}" if synset else "_"
                file.write(f"{token_id}\t{form}\t{form}\t{tag}\t_\t_\t_\t_\t_\t{misc}\n")
            file.write("\n")
    return path


def make_translations_file(document_count, sentences_per_document):
    """Return the French translations of the corpus that `write_corpus` writes, as an upload's (name, content)."""
    sentences = _generate_sentences(document_count * sentences_per_document)
    lines = [" ".join(word[1] for word in words) + "\n" for words in sentences]
    return "french.txt", "".join(lines)
