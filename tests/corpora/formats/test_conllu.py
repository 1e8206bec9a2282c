"""CoNLL-U: layers in MISC, variants with missing columns, and errors."""

import pytest
from msgspec.structs import replace

from corpora.core.document import MAX_SENTENCE_TOKENS, Document, Sentence, Token
from corpora.exceptions import UserError
from corpora.formats import conllu
from tests.support.format_io import format_tagged_words, read_content, read_sentences, serialize_documents


def build_line(token_id, form="mot", upos="_", head="_", misc="_"):
    return f"{token_id}\t{form}\t_\t{upos}\t_\t_\t{head}\t_\t_\t{misc}\n"


def serialize_misc_column(token):
    return conllu.serialize_sentence(Sentence([token])).strip().split("\t")[-1]


def parse_misc_column(misc):
    return read_sentences(build_line(1, misc=misc) + build_line(2))[0].tokens[0]


@pytest.mark.parametrize(
    "misc",
    ["Gloss=_", "Gloss=_|SpaceAfter=No", "Z=1|Gloss=a|bare|A=2", "Synset=01234567-s", "Synset=dog.n.01", "Gloss=a\\b"],
)
def test_misc_is_written_back_unchanged(misc):
    assert serialize_misc_column(parse_misc_column(misc)) == misc


@pytest.mark.parametrize(
    ("misc", "gloss", "expected_misc"),
    [
        ("Gloss=_|SpaceAfter=No", "or", "Gloss=or|SpaceAfter=No"),
        ("Z=1|Gloss=a|A=2", "", "Z=1|A=2"),
        ("SpaceAfter=No", "un|une", "SpaceAfter=No|Gloss=un\\pune"),
    ],
)
def test_correction_changes_only_its_misc_item(misc, gloss, expected_misc):
    assert serialize_misc_column(parse_misc_column(misc).replace_value("gloss", gloss)) == expected_misc


def test_sense_and_span_are_parsed_from_misc():
    token = parse_misc_column("Synset=01234567-s;07654321-a|SenseSpan=2|Lang=fr")
    assert (token.sense, token.span, token.lang) == ("01234567-a;07654321-a", (2,), "fr")


def test_suggestion_mark_survives_round_trip():
    misc = serialize_misc_column(Token(1, "mot", upos="NOUN", gloss="word", confidence={"tag": 0.83}))
    assert misc == "Gloss=word|Suggested=tag:0.83"
    assert (parse_misc_column(misc).is_tentative("tag"), parse_misc_column(misc).is_tentative("gloss")) == (True, False)
    assert serialize_misc_column(replace(parse_misc_column(misc), confidence=None)) == "Gloss=word"


def test_short_rows_and_empty_cells_are_accepted():
    input_file, [document] = read_content(
        "# a remark\n1\tAl\tà+el\tADP+DET\tGloss=au\n2\t\t\t\tGloss=_\n3\tfin\tfin\t\n"
    )
    assert format_tagged_words(document.sentences) == ["Al/ADP+DET _/ fin/"]
    assert document.sentences[0].tokens[0].gloss == "au"
    assert "file.txt, line 3: wrote _ for a missing form." in input_file.warnings


def test_conllu_plus_columns_are_reordered():
    [sentence] = read_sentences("# global.columns = ID FORM UPOS PARSEME:MWE\n1\tòc\tINTJ\t1:VID\n")
    assert sentence == Sentence([Token(1, "òc", upos="INTJ", misc="PARSEME:MWE=1:VID")])


def test_spreadsheet_padding_is_ignored():
    content = "# sent_id = 1\n" + build_line(1) + "\n"
    assert read_sentences("# sent_id = 1" + "\t" * 9 + "\n" + build_line(1) + "\t" * 9 + "\n") == read_sentences(
        content
    )


def test_missing_blank_line_is_repaired_with_warning():
    input_file, [document] = read_content(build_line(1) + build_line(2) + "# sent_id = b\n" + build_line(1))
    assert [(len(sentence.tokens), sentence.get_comment("sent_id")) for sentence in document.sentences] == [
        (2, ""),
        (1, "b"),
    ]
    assert input_file.warnings == ["file.txt, line 4: began a new sentence where the blank line is missing."]


@pytest.mark.parametrize(
    ("following_lines", "message"),
    [
        ("2\tmot\tmot\tNOUN\t_\n" + build_line(3), "line 2: this line has 5 columns"),
        (build_line("3-2") + build_line(2), "line 2: the range 3-2 does not run forwards"),
        (build_line("2-3") + build_line(2), "line 2: the range 2-3 .* runs past the last word"),
        (build_line(3, head="1"), "line 2: word 3 stands where word 2 should"),
        (build_line("two"), "line 2: “two” is not a word's number"),
        (build_line("5.1"), "line 2: the empty node 5.1 is out of place"),
        (build_line(2, misc="Synset=01234567-n|SenseSpan=9"), "has SenseSpan=9. List only other words of its sentence"),
        (build_line(2, misc="SourceLinks=1"), "has SourceLinks=1, which names a word that the source"),
        ("".join(map(build_line, range(2, MAX_SENTENCE_TOKENS + 2))), "line 1: a sentence has 2,001 words"),
    ],
    ids=range(9),
)
def test_invalid_row_is_rejected_with_line_number_and_cause(following_lines, message):
    with pytest.raises(UserError, match=message):
        read_content(build_line(1) + following_lines)


def test_required_comments_preserve_document_names_and_metadata():
    documents = [Document(name, [Sentence([Token(1, "òc")])], {"dialect": name}) for name in ("gascon", "lemosin")]
    result = read_content(serialize_documents("conllu", conllu.add_required_comments(documents)))[1]
    expected = [(document.name, document.metadata) for document in documents]
    assert [(document.name, document.metadata) for document in result] == expected
    assert result[1].sentences[0].comments[-2:] == ["# sent_id = lemosin-1", "# text = òc"]


def test_spreadsheet_quotes_and_spaces_for_tabs_are_undone():
    content = '# text = Òc,"\n1\tÒc\tòc\tINTJ' + "\t_" * 6 + '\n2\t"\t"\tPUNCT' + "\t_" * 6 + "\n\n"
    padding = "\t" * 9
    quoted = content.replace('\t"', '\t""""').replace('# text = Òc,"', f'"# text = Òc,"""{padding}')
    assert read_sentences(quoted) == read_sentences(content.replace("\t", "   ")) == read_sentences(content)


def test_a_gloss_under_a_language_key_is_read_and_corrected_under_that_key():
    content = build_line(1, misc="Gloss[de]=Haus|Z=1") + build_line(2) + build_line(3, misc="Gloss[de]=_") + "\n"
    [sentence] = read_sentences(content)
    assert ([token.gloss for token in sentence.tokens], conllu.serialize_sentence(sentence)) == (
        ["Haus", "", ""],
        content,
    )
    corrected_cells = [serialize_misc_column(token.replace_value("gloss", "Heim")) for token in sentence.tokens]
    assert corrected_cells == ["Gloss[de]=Heim|Z=1", "Gloss[de]=Heim", "Gloss[de]=Heim"]
    assert serialize_misc_column(sentence.tokens[0].replace_value("gloss", "")) == "Z=1"


def test_a_keyed_gloss_that_release_0_1_0_stored_in_misc_is_still_written():
    assert serialize_misc_column(Token(1, "Hüs", misc="Gloss[de]=Haus")) == "Gloss[de]=Haus"


def test_a_upos_in_lower_case_is_the_upos():
    assert format_tagged_words(read_sentences(build_line(1, upos="noun") + build_line(2, upos="Adj"))) == [
        "mot/NOUN mot/ADJ"
    ]


def test_the_columns_of_a_short_file_are_told_from_their_cells():
    [sentence] = read_sentences("# sent_id = a\n1\tLunes\tNC\tlune\tn=p\n2\tbrillent\tV\tbriller\tn=p|p=3\n")
    assert sentence.tokens[0] == Token(1, "Lunes", "lune", "NOUN", "NC", "n=p")
