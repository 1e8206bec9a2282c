"""Detection: a file has one clear reading, or raises a question that lists the possible ones."""

import pytest

from corpora.core.document import Sentence, Token
from corpora.exceptions import UserError
from corpora.formats import InputFile, lexicons
from corpora.formats.wordnet import LexiconEntry
from tests.support.format_io import format_tagged_words, read_content, read_sentences, write_file

PARALLEL_FILES = {
    "commas": "The dog barks, loudly.,Le chien aboie.\nIt is cold.,Il fait froid.\n",
    "semicolons": "The dog barks, loudly.; Le chien aboie.\nIt is cold.; Il fait froid.\n",
    "quoted": '"The dog barks, loudly.",Le chien aboie.\nIt is cold.,Il fait froid.\n',
    "English second": "Le chien aboie.\tThe dog barks, loudly.\nIl fait froid.\tIt is cold.\n",
}


@pytest.mark.parametrize("variant", PARALLEL_FILES)
def test_parallel_text_is_detected_without_header(variant):
    input_file, [document] = read_content(PARALLEL_FILES[variant])
    pairs = [(Sentence(sentence.source).text, sentence.text) for sentence in document.sentences]
    assert pairs == [("The dog barks, loudly.", "Le chien aboie."), ("It is cold.", "Il fait froid.")]
    assert "read as parallel text, with the source in column" in input_file.warnings[0]


def test_header_may_name_two_languages_other_than_english():
    [sentence] = read_sentences("Occitan;Français\nLo can jaupa.;Le chien aboie.\n", lang="oc")
    assert (sentence.text, Sentence(sentence.source).text) == ("Lo can jaupa.", "Le chien aboie.")


@pytest.mark.parametrize(
    "text",
    [
        "Lo can, el, jaupa.\nLa vaca, ela, manja.\n",
        "Fa 3,5 km a pè.\n",
        "Egipte\nSègles: XII, XIII, XIV, XV\n",
        "Vend de pan, de vin, etc., e se ganha plan la vida.\n",
        "Ven, ditz ; ieu demòri.\nVai ; ieu vendrai.\n",
    ],
)
def test_prose_punctuation_is_not_a_column_separator(text):
    input_file, _ = read_content(text)
    assert (input_file.format, input_file.warnings) == ("text", [])


def test_table_with_one_sentence_per_row_is_tokenized():
    table = 'id,texte,dialecte,français\na1,"Òc, plan.",gascon,"Oui, bien."\na2,Ven. Lèu !,lemosin,Viens. Vite !\n'
    first, *others = read_sentences(table, lang="oc")
    assert first.text == "Òc, plan."
    assert first.comments == ["# sent_id = a1", "# dialecte = gascon", "# text_fr = Oui, bien."]
    assert [sentence.get_comment("sent_id") for sentence in others] == ["a2-1", "a2-2"]


def test_speaker_column_is_not_a_source_and_stage_directions_are_kept():
    play = "JOAN\tCossí vas ?\nMARIA\tVa plan.\n" * 3 + "Joan se'n va.\n"
    sentences = read_sentences(play, lang="oc")
    assert (sentences[0].text, sentences[0].comments, sentences[-1].text) == (
        "Cossí vas ?",
        ["# column1 = JOAN"],
        "Joan se'n va.",
    )


def test_unquoted_comma_in_text_column_is_rejected():
    with pytest.raises(UserError, match="line 3: a cell seems to hold “,”"):
        read_content("id,text\n1,Lo can jaupa.\n2,Lo gat dormís, ara.\n")


@pytest.mark.parametrize("tags", [("DT", "NN", "SENT"), ("Da", "Nc", "F")])
def test_tag_column_may_come_first_in_any_tagset(tags):
    lines = (zip(tags, words, strict=True) for words in [("Lo", "can", "."), ("La", "vaca", "."), ("Un", "gat", "!")])
    input_file, [document] = read_content(
        "\n".join("".join(f"{tag}\t{form}\n" for tag, form in pairs) for pairs in lines)
    )
    tagged_words = [(token.form, token.xpos) for token in document.sentences[1].tokens[:2]]
    assert tagged_words == [("La", tags[0]), ("vaca", tags[1])]
    assert "its columns were taken to be tag,form" in input_file.warnings[0]


def test_untagged_running_text_is_not_a_word_list_or_parallel_text():
    input_file, [document] = read_content("Los\tlo\ncans\tcan\n.\t.\n")
    assert document.sentences[0].forms == ["Los", "cans", "."]
    assert (input_file.columns, document.sentences[0].tokens[1].lemma) == (["form", "lemma"], "can")


def test_bioes_tags_and_translations_are_not_read_as_lemmas():
    assert read_sentences("EU\tNNP\tB-ORG\nacts\tVBZ\tO\nnow\tRB\tO\n.\t.\tO\n")[0].tokens[0].misc == "Column3=B-ORG"
    assert read_sentences("Occitan;Classa;Français\ncan;NOUN;chien\n.;PUNCT;.\n")[0].tokens[0].gloss == "chien"


def test_corrected_tag_column_is_preferred():
    input_file, [document] = read_content("mot;POS;POS corrigé\nLo;PRON;DET\n")
    assert (format_tagged_words(document.sentences), document.sentences[0].tokens[0].misc) == (["Lo/DET"], "Pos=PRON")
    assert "read “POS corrigé”" in input_file.warnings[0]


@pytest.mark.parametrize("labels", ["1 1 ? 1 2", "1 1 11 1 2", "1 1 x 2 2"])
def test_mistyped_sentence_label_is_rejected_with_line_number(labels):
    with pytest.raises(UserError, match=r"line 4: the sentence .* interrupts the sentence “1”"):
        read_content("phrase;mot;pos\n" + "".join(f"{label};òc;INTJ\n" for label in labels.split()))


def test_columns_between_spaces_are_not_prose():
    [sentence] = read_sentences("EU NNP B-NP B-ORG\nacts VBZ B-VP O\n")
    assert sentence.tokens[1] == Token(2, "acts", upos="VERB", xpos="VBZ", misc="Column3=B-VP|Column4=O")


CONLLU_ROWS = [
    ["1-2", "Al", "_", "_", "_", "_", "_", "_", "_", "_"],
    ["1", "A", "a", "ADP", "_", "_", "3", "case", "_", "_"],
    ["2", "lo", "lo", "DET", "_", "_", "3", "det", "_", "_"],
    ["3", "riu", "riu", "NOUN", "_", "_", "0", "root", "_", "_"],
]


@pytest.mark.parametrize("header", ["", "# sent_id = a;;\n", "ID;FORM;LEMMA;UPOS;XPOS;FEATS;HEAD;DEPREL;DEPS;MISC\n"])
def test_conllu_saved_as_csv_keeps_dependencies_and_multiwords(header):
    conllu = ("".join("\t".join(row) + "\n" for row in CONLLU_ROWS) + "\n") * 2
    table = conllu.replace("\t", ";")
    assert read_sentences(header + table) == read_sentences(conllu)


def test_numbered_rows_with_tag_before_lemma_are_not_conllu():
    [sentence] = read_sentences("1\tLos\tDET\tlo\n2\tcans\tNOUN\tcan\n3\tjaupan\tVERB\tjaupar\n")
    assert (sentence.tokens[1].upos, sentence.tokens[1].lemma) == ("NOUN", "can")


def test_lexicon_translation_column_is_not_read_as_lemma(tmp_path):
    path = write_file(tmp_path, "mot;pos;traduction\naiga;NOUN;eau\ncan;NOUN;chien\n")
    assert next(lexicons.read_tag_entries(InputFile(path))) == LexiconEntry("aiga", "NOUN")


def test_extra_tei_word_attributes_are_kept_in_misc():
    [sentence] = read_sentences('<TEI><text><p><w pos="DET" lemma="lo" msd="Masc">Lo</w></p></text></TEI>')
    assert (sentence.tokens[0].lemma, sentence.tokens[0].misc) == ("lo", "msd=Masc")
