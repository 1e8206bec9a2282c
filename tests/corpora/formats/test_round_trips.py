"""Property tests: every format that is both readable and writable preserves the data that it claims to."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpora.core.document import Document, Multiword, Sentence, Token
from corpora.core.layers import LAYERS, LayerSpec
from corpora.core.misc import replace_misc_value
from corpora.core.tagsets import UPOS
from corpora.formats.documents import iter_sentences
from corpora.formats.tokenized_text import split_token_forms
from tests.support.format_io import read_sentences, round_trip_documents, serialize_documents

LOSSLESS_FORMATS = ["tei", "semcor", "semcor-sgml", "wsd", "wsd-xml", "ufsac", "csv", "xlsx", "jsonl"]
SYNTAX_WORDS = ["_", "#", '"', '""', ";", ",", "&", "&amp;", "<s>", "|", "|||", "\\", "\\p"]
SPREADSHEET_WORDS = ["'", "'=", "=", "-ti", "@", "null", "NA", "form", "007", "1-2"]
UNICODE_WORDS = ["10 000", "10\u00a0000", "a\u2028b", "a\x85b", "র\u200d্যাব", "اشار"]
MISC_ITEMS = [
    "SpaceAfter=No",
    "Zeta=1",
    "Alpha=a b",
    "bare",
    "Gender[ctxt]=Fem",
    "pn=group",
    "id=7",
    "Empty=",
    "Note=_",
]
SENSE_KEYS = ["", "", "bank%1:17:01::", "a%1:01:00::;b%5:00:00:c(a):00", "bn:00008363n"]
COMMENTS = ["# text_fr = a\t<b> & c", "# a remark = with = signs", "#", "# newpar"]

strings = (
    st.text("abÉòœ'’-.=|\\<&\"; ি", min_size=1, max_size=5)
    .map(lambda text: unicodedata.normalize("NFC", text).strip())
    .filter(bool)
)
words = st.sampled_from(SYNTAX_WORDS + SPREADSHEET_WORDS + UNICODE_WORDS) | strings
lemmas = st.just("") | words.filter(lambda word: word != "_")
synset_lists = st.lists(st.from_regex(r"[0-9]{8}-[nvar]", fullmatch=True), min_size=1, max_size=2).map(";".join)
senses = st.sampled_from(["", "", "bad-translation", "wrong-source", "new:a pan; for gold = “batée”"]) | synset_lists
confidences = st.dictionaries(st.sampled_from(list(LAYERS)), st.sampled_from([0.0, 0.83, 1.0]), max_size=2)


@st.composite
def generate_token(draw, token_id, token_count, source_token_count):
    sense = draw(senses)
    other_ids = [other_id for other_id in range(1, token_count + 1) if other_id != token_id]
    span = draw(st.sets(st.sampled_from(other_ids))) if sense and other_ids else ()
    links = draw(st.sets(st.integers(1, source_token_count))) if source_token_count else ()
    return Token(
        token_id,
        draw(words),
        lemma=draw(lemmas),
        upos=draw(st.sampled_from(["", "ADP+DET", *UPOS])),
        xpos=draw(st.sampled_from(["", "NN", "VB", "PRP", "Nc", "NOUN", "''"])),
        feats=draw(st.sampled_from(["", "Number=Plur|Person=1"])),
        head=draw(st.sampled_from(["", "0"])),
        deprel=draw(st.sampled_from(["", "root"])),
        misc="|".join(draw(st.lists(st.sampled_from(MISC_ITEMS), max_size=3, unique=True))),
        gloss=draw(st.just("") | words),
        lang=draw(st.sampled_from(["", "fr"])),
        sense=sense,
        span=tuple(sorted(span)),
        sense_keys=draw(st.sampled_from(SENSE_KEYS)),
        links=tuple(sorted(links)),
        confidence=draw(confidences) or None,
        expression_lemma=draw(st.sampled_from(["", "taux d'intérêt"])) if sense else "",
    )


@st.composite
def generate_sentence(draw):
    token_count = draw(st.integers(1, 4))
    source = [Token(token_id, form) for token_id, form in enumerate(draw(st.lists(words, max_size=3)), 1)]
    return Sentence(
        [draw(generate_token(token_id, token_count, len(source))) for token_id in range(1, token_count + 1)],
        comments=draw(st.lists(st.sampled_from(COMMENTS), max_size=2, unique=True)),
        multiwords=[Multiword(1, 2, "al", "SpaceAfter=No")] if token_count > 1 and draw(st.booleans()) else [],
        empty_nodes=[["1.1", "es"] + ["_"] * 8] if draw(st.booleans()) else [],
        source=source,
    )


@st.composite
def generate_documents(draw):
    names = draw(st.lists(strings, min_size=1, max_size=2, unique=True))
    metadata = st.dictionaries(st.sampled_from(["dialect", "année de parution"]), strings)
    sentence_lists = st.lists(generate_sentence(), min_size=1, max_size=2)
    documents = [Document(name, draw(sentence_lists), draw(metadata)) for name in names]
    for index, sentence in enumerate(iter_sentences(documents)):
        sentence.comments.insert(0, f"# sent_id = s{index}")
    return documents


def remove_generated_values(documents):
    """Remove in place what a format must add: paragraph ids, instance ids and metadata comments."""
    for sentence in iter_sentences(documents):
        sentence.comments = [line for line in sentence.comments if not line.startswith(("# newpar id", "# meta::"))]
        for token in sentence.tokens:
            token.misc = replace_misc_value(token.misc, "Instance", "")


def get_words(tokens):
    return split_token_forms(tokens)[0]


def get_word_links(sentence):
    """Return (source word index, target word index, is suggested) for each link of `sentence`."""
    _source_words, source_ids = split_token_forms(sentence.source)
    _target_words, target_ids = split_token_forms(sentence.tokens)
    target_tokens = [sentence.tokens[token_id - 1] for token_id in target_ids]
    return [
        (source_index, target_index, token.is_tentative("links"))
        for source_index, source_id in enumerate(source_ids)
        for target_index, token in enumerate(target_tokens)
        if source_id in token.links
    ]


@pytest.mark.parametrize("format", LOSSLESS_FORMATS)
@given(documents=generate_documents(), lang=st.sampled_from(["en", "fr"]))
def test_format_is_lossless(format, documents, lang):
    result = round_trip_documents(format, documents, lang)
    remove_generated_values(result)
    assert result == documents


@given(generate_documents())
def test_conllu_preserves_sentences_and_rewrites_identical_bytes(documents):
    result = round_trip_documents("conllu", documents)
    assert list(iter_sentences(result)) == list(iter_sentences(documents))
    assert serialize_documents("conllu", result) == serialize_documents("conllu", documents)


@given(generate_documents())
def test_vertical_preserves_documents_and_token_fields_except_links(documents):
    for document in documents:
        document.sentences = [
            Sentence([replace(token, links=()) for token in sentence.tokens]) for sentence in document.sentences
        ]
    assert round_trip_documents("vertical", documents) == documents


@given(st.lists(generate_sentence(), min_size=1, max_size=3))
def test_pharaoh_preserves_words_links_and_suggestion_marks(sentences):
    [document] = round_trip_documents("pharaoh", [Document("a", sentences)])
    for result, original in zip(document.sentences, sentences, strict=True):
        assert result.forms == get_words(original.tokens)
        assert [token.form for token in result.source] == get_words(original.source)
        assert get_word_links(result) == get_word_links(original)


@given(st.lists(generate_sentence(), min_size=1, max_size=3))
def test_tokenized_text_preserves_words(sentences):
    result = read_sentences(serialize_documents("lines", [Document("a", sentences)]), format="lines")
    assert [sentence.forms for sentence in result] == [get_words(sentence.tokens) for sentence in sentences]


@pytest.mark.parametrize("format", ["conllu", "vertical", *LOSSLESS_FORMATS])
def test_registered_layer_and_its_confidence_are_preserved(format, monkeypatch):
    monkeypatch.setitem(LAYERS, "named_entity", LayerSpec(name="named_entity", label="named entity"))
    token = Token(1, "Tolosa", upos="PROPN", confidence={"named_entity": 0.5}).replace_value("named_entity", "a|b")
    [document] = round_trip_documents(format, [Document("a", [Sentence([token])])])
    assert document.sentences[0].tokens == [token]


@pytest.mark.parametrize("format", ["conllu", "semcor", "wsd-xml", "ufsac", "csv", "xlsx", "jsonl", "vertical"])
def test_document_parts_are_written_as_one_document(format):
    first = Sentence([Token(1, "Òc", upos="INTJ")])
    second = Sentence([Token(1, "Non", upos="INTJ")])
    parts = [Document("a", iter([first])), Document("a", iter([second]))]
    assert serialize_documents(format, parts) == serialize_documents(format, [Document("a", [first, second])])
