"""A random corpus, in any layout and read with no options, gives the same corpus or a question."""

import random

import pytest

from corpora import formats
from corpora.formats.documents import iter_sentences
from corpora.formats.readings import AmbiguousInputError
from tests.support import random_corpora
from tests.support.format_io import write_file

CASE_COUNTS = {
    random_corpora.write_table: 200,
    random_corpora.write_workbook: 10,
    random_corpora.write_vertical: 100,
    random_corpora.write_conllu: 40,
    random_corpora.write_slashed: 40,
    random_corpora.write_json_lines: 10,
    random_corpora.write_export: 30,
    random_corpora.write_prose: 100,
    random_corpora.write_parallel: 60,
}
# Asking about every file would satisfy the property.
MAX_QUESTION_RATIO = 0.1


def read_words(path):
    """Return each sentence as (form, tag in capitals, lemma) triples, detecting the format as an import does."""
    input_file = formats.InputFile(path, lang="oc")
    documents = formats.read_input_file(input_file, formats.choose_format(input_file, allows_word_list=True))
    sentences = iter_sentences(documents)
    return [[(token.form, (token.xpos or token.upos).upper(), token.lemma) for token in s.tokens] for s in sentences]


@pytest.mark.parametrize("write_layout", CASE_COUNTS)
def test_the_result_is_the_same_corpus_or_a_question(write_layout, tmp_path):
    question_count = 0
    for seed in range(CASE_COUNTS[write_layout]):
        rng = random.Random(seed)
        content, corpus = write_layout(rng, random_corpora.generate_corpus(rng))
        expected = [[(word.form, word.tag.upper(), word.lemma) for word in words] for words in corpus]
        try:
            assert read_words(write_file(tmp_path, content)) == expected, f"seed {seed}"
        except AmbiguousInputError:
            question_count += 1
    assert question_count <= MAX_QUESTION_RATIO * CASE_COUNTS[write_layout]
