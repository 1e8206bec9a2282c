from corpora.core.document import Sentence, Token
from models.projection.missing_senses import find_likeliest_token

SOURCE = [Token(1, "the"), Token(2, "undue", sense="00000001-a"), Token(3, "costs", sense="00000002-n"), Token(4, ".")]


def build_sentence(*tokens):
    return Sentence(list(tokens), source=SOURCE)


def test_an_unlinked_word_of_the_same_class_is_likeliest():
    sentence = build_sentence(
        Token(1, "les", upos="DET", links=(1,)),
        Token(2, "frais", upos="NOUN"),
        Token(3, "excessifs", upos="ADJ"),
        Token(4, ".", upos="PUNCT", links=(4,)),
    )
    assert find_likeliest_token(sentence, SOURCE[1]).form == "excessifs"
    assert find_likeliest_token(sentence, SOURCE[2]).form == "frais"


def test_the_wordnet_outweighs_the_position():
    sentence = build_sentence(Token(1, "frais", upos="NOUN"), Token(2, "de"), Token(3, "port", upos="NOUN"))
    assert find_likeliest_token(sentence, SOURCE[2]).form == "port"
    assert find_likeliest_token(sentence, SOURCE[2], listed_ids={1}).form == "frais"


def test_an_empty_translation_has_no_likeliest_word():
    assert find_likeliest_token(build_sentence(Token(1, "…")), SOURCE[2]) is None


def test_a_free_word_of_the_same_class_outweighs_a_linked_article():
    sentence = build_sentence(
        Token(1, "des", upos="DET", links=(2,)),
        Token(2, "frais", upos="NOUN", links=(3,), sense="00000002-n"),
        Token(3, "excessifs", upos="ADJ"),
    )
    assert find_likeliest_token(sentence, SOURCE[1]).form == "excessifs"
