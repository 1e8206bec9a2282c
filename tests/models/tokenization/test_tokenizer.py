"""What a tokenizer learns from gold and from edits, and its scoring. The sentences are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.core.document import Multiword, Sentence, Token
from corpora.core.tokenizer_rules import RuleChanges, load_builtin_rules
from models.tokenization.data import TrainingSentence
from models.tokenization.scoring import count_matches, score_segmentation
from models.tokenization.tokenizer import TrainedTokenizer, fit_tokenizer_model


def parse_sentence(line):
    """Parse words such as `im=in+dem`, a multiword, `l'~`, which no space follows, and `!word`, which an edit made."""
    sentence = Sentence([])
    for item in line.split():
        form, _separator, words = item.strip("!~").partition("=")
        misc = "SpaceAfter=No" if item.endswith("~") else ""
        first = len(sentence.tokens) + 1
        for word in words.split("+") if words else [form]:
            sentence.tokens.append(Token(len(sentence.tokens) + 1, word, misc=misc, is_retokenized=item[0] == "!"))
        if words:
            sentence.multiwords.append(Multiword(first, len(sentence.tokens), form, misc))
    return sentence


def train_tokenizer(lines, language="qaa", edits=None, **evidence):
    rules = load_builtin_rules(language)
    model = fit_tokenizer_model([TrainingSentence(parse_sentence(line), **evidence) for line in lines], rules)
    return TrainedTokenizer(rules, model, edits or RuleChanges())


def split_words(tokenizer, text):
    return " | ".join(" ".join(sentence.forms) for sentence in tokenizer.split_sentences(text))


@pytest.mark.parametrize(
    ("language", "gold", "text", "expected"),
    [
        ("gsw", ["Er isch im=in+dem Hüs"], "Im Wald", "In dem Wald"),
        ("qaa", ["k'~ ana", "k'~ ida"], "k’uma", "k’ uma"),
        ("qaa", ["dona~ -me", "vei~ -me"], "pren-me", "pren -me"),
        ("qaa", ["lo cap. dos", "un cap. tres"], "al cap. 4 ara", "al cap. 4 ara"),
        ("qaa", ["10 km/h", "20 km/h"], "5 km/h, a/b", "5 km/h , a / b"),
        ("oc", ["l'òm ditz"], "l'òm e l'aiga", "l'òm e l' aiga"),
        ("oc", ["dins~ lo bòsc"], "Dinslo prat", "Dins lo prat"),
        ("oc", ["ven del bòsc", "sòrt del prat"] * 3, "torna del camp", "torna del camp"),
    ],
)
def test_gold_overrides_the_rules(language, gold, text, expected):
    assert split_words(train_tokenizer(gold, language), text) == expected


def test_an_ambiguous_form_is_decided_in_context():
    tokenizer = train_tokenizer(["la vila deu=de+lo rei", "lo can deu=de+lo vesin", "se deu cantar", "que deu manjar"])
    assert split_words(tokenizer, "la pòrta deu vesin se deu tancar") == "la pòrta de lo vesin se deu tancar"


def test_a_heading_ends_without_punctuation_but_a_name_starts_no_sentence():
    gold = ["Istòria", "Lo can manja amb Joan .", "Los ausèls", "Lo gat vei lo can de Maria ."] * 5
    assert split_words(train_tokenizer(gold), "Las flors Lo can vei Joan.") == "Las flors | Lo can vei Joan ."


def test_only_the_edited_words_of_an_unvalidated_sentence_count():
    tokenizer = train_tokenizer(["!vum=vu+dem Hüs", "vum Wald", "del bòsc"], "oc", has_reviewed_words=False)
    assert split_words(tokenizer, "vum Wald del bòsc") == "vu dem Wald de lo bòsc"


def test_a_corpus_that_keeps_contractions_teaches_nothing_about_them():
    assert split_words(train_tokenizer(["del bòsc"] * 9, "oc", keeps_contractions=True), "del bòsc") == "de lo bòsc"


def test_an_experts_edit_overrides_the_gold():
    edits = RuleChanges(added={"contractions": ["am=an+dem"], "whole_words": ["im"]})
    assert (
        split_words(train_tokenizer(["im=in+dem Hüs am Rhi"] * 9, edits=edits), "im Hüs am Rhi") == "im Hüs an dem Rhi"
    )


def test_words_match_inside_multiwords_and_otherwise_by_their_characters():
    gold = [parse_sentence("del=de+lo l'~ ostal ."), parse_sentence("Òc")]
    predicted = [parse_sentence("del=de+el l'ostal . Òc")]
    assert count_matches(gold, predicted) == {"tokens": (3, 5, 4), "words": (3, 6, 5), "sentences": (0, 2, 1)}


FORMS = st.text("alİD'-.?*(1", min_size=1, max_size=4)
ITEMS = st.builds("{}{}{}".format, FORMS, st.sampled_from(["", "=a+b"]), st.sampled_from(["", "~"]))


@given(st.lists(st.lists(ITEMS, min_size=1, max_size=6).map(" ".join), min_size=1, max_size=4))
def test_any_gold_gives_a_tokenizer_that_keeps_the_text(lines):
    gold = [parse_sentence(line) for line in lines]
    text = " ".join(sentence.text for sentence in gold)
    assert train_tokenizer(lines * 2, "oc").tokenize(text).text == text
    assert set(score_segmentation(gold, gold).values()) == {100}
