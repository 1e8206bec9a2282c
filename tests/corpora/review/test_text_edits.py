"""Text edits keep annotations and dependency trees valid, and can be undone."""

import io

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.core.visibility import LayerValue
from corpora.exceptions import UserError
from corpora.imports.importer import import_paths
from corpora.imports.options import ImportOptions
from corpora.review.undo import redo_change, undo_change
from tests.support.factories import (
    export_conllu,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_translated_sentence,
    submit_answers,
    submit_edit,
)

TREEBANK = """\
# newdoc id = d
# sent_id = s1
# text = L'òme parla al vesin, e Pau tanben.
# text_fr = L'homme parle au voisin, et Paul aussi.
1 L' lo DET _ _ 2 det 2:det SpaceAfter=No
2 òme òme NOUN _ _ 3 nsubj 3:nsubj Gloss=homme
3 parla parlar VERB _ _ 0 root 0:root _
4-5 al _ _ _ _ _ _ _ _
4 a a ADP _ _ 6 case 6:case _
5 lo lo DET _ _ 6 det 6:det _
6 vesin vesin NOUN _ _ 3 obl 3:obl SpaceAfter=No
7 , , PUNCT _ _ 9 punct 9.1:punct _
8 e e CCONJ _ _ 9 cc 9.1:cc _
9 Pau Pau PROPN _ _ 3 conj 9.1:nsubj _
9.1 parla parlar VERB _ _ _ _ 3:conj CopyOf=3
10 tanben tanben ADV _ _ 9 orphan 9.1:advmod SpaceAfter=No
11 . . PUNCT _ _ 3 punct 3:punct _

# sent_id = s2
# text = Èra pas aquí dels jorns.
1 Èra èsser VERB _ _ 0 root 0:root _
2 pas pas ADV _ _ 1 advmod 1:advmod _
3 aquí aquí ADV _ _ 1 advmod 1:advmod _
4 dels del ADP _ _ 5 case 5:case _
5 jorns jorn NOUN _ _ 1 obl 1:obl SpaceAfter=No
6 . . PUNCT _ _ 1 punct 1:punct _

"""
TREEBANK = "\n".join(line if line.startswith("#") else line.replace(" ", "\t") for line in TREEBANK.split("\n"))


@pytest.fixture
def treebank(owner, tmp_path):
    (tmp_path / "oc.conllu").write_text(TREEBANK, encoding="utf-8")
    return import_paths(
        [tmp_path / "oc.conllu"], ImportOptions(corpus="t", language="oc", status="gold"), owner=owner
    ).corpus


@pytest.fixture(scope="module")
def validate_conllu():
    """A function that returns the errors of the UD validator on a CoNLL-U string, or "" if it is valid."""
    from udtools.validator import Validator

    output = io.StringIO()
    validator = Validator(lang="ud", level=2, output=output)
    return lambda conllu: "" if validator.validate_file_handle(io.StringIO(conllu)).passed() else output.getvalue()


def list_forms_and_heads(corpus, index=0):
    return [(token.form, token.head) for token in get_rows(corpus)[index].content.tokens]


def list_values(corpus, user, layer):
    return [item.value for item in get_displayed_values(corpus, user, layer=layer)]


def test_the_validator_detects_a_wrong_head_or_text(validate_conllu):
    assert "unknown-head" in validate_conllu(TREEBANK.replace("\t6\tcase", "\t66\tcase"))
    assert "text-form-mismatch" in validate_conllu(TREEBANK.replace("Èra pas", "Èra mai"))


def test_a_multiword_keeps_the_text_and_moves_the_heads(treebank, owner):
    submit_edit(treebank, owner, "multiword", 4, "de los", index=1)
    assert list_forms_and_heads(treebank, 1)[3:] == [("de", "6"), ("los", "4"), ("jorns", "1"), (".", "1")]
    assert "# text = Èra pas aquí dels jorns.\n" in export_conllu(treebank, "all")
    assert "4-5\tdels\t" in export_conllu(treebank, "all")


def test_merging_a_multiword_restores_its_surface_form(treebank, owner):
    submit_edit(treebank, owner, "merge", 5)
    assert list_forms_and_heads(treebank)[3:5] == [("al", "5"), ("vesin", "3")]
    assert get_rows(treebank)[0].content.multiwords == []


def test_a_merged_token_takes_the_head_and_tag_of_the_one_nearer_the_root(treebank, owner):
    submit_edit(treebank, owner, "merge", 1)
    assert list_forms_and_heads(treebank)[:2] == [("L'òme", "2"), ("parla", "0")]
    assert get_displayed_values(treebank, owner)[0].value == "NOUN"


def test_respelling_rewrites_the_text(treebank, owner):
    submit_edit(treebank, owner, "respell", 3, "aicí", index=1)
    assert get_rows(treebank)[1].content.get_comment("text") == "Èra pas aicí dels jorns."


def test_a_split_must_keep_the_letters(treebank, owner):
    with pytest.raises(UserError, match="change no letter"):
        submit_edit(treebank, owner, "split", 4, "de los", index=1)


def test_split_sentences_keep_their_judgements_their_split_and_their_order(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"}, validate=True)
    submit_edit(corpus, teammate, "split-sentence", 3)
    assert [row.content.forms[0] for row in get_rows(corpus)] == ["Lo", "la", "La", "Parla"]
    assert get_displayed_values(corpus, teammate, 1)[0] == LayerValue("PRON", "gold")
    assert [(row.is_gold, row.split) for row in get_rows(corpus)[:2]] == [(True, "train")] * 2


def test_a_sentence_merged_with_a_test_sentence_is_never_trained_on(corpus, teammate):
    corpus.sentences.filter(position=1).update(split="test")
    submit_answers(corpus, teammate, {3: "PRON"}, index=1)
    submit_edit(corpus, teammate, "merge-sentences")
    assert (get_rows(corpus)[0].split, get_displayed_values(corpus, teammate)[7].value) == ("test", "PRON")
    undo_change(author=teammate, corpus=corpus)
    assert [row.split for row in get_rows(corpus)] == ["train", "test", "train"]


@pytest.fixture
def projection(members):
    sentences = [
        make_translated_sentence(
            "le/DET taux/NOUN//13319032-n monte/VERB", "the rate/NOUN//13319032-n rises", {1: [1], 2: [2], 3: [3]}
        ),
        make_translated_sentence(
            "un/DET chien/NOUN//02084071-n noir/ADJ", "a black dog/NOUN//02084071-n", {1: [1], 2: [3], 3: [2]}
        ),
    ]
    return make_corpus(sentences, members=members, language="fr", layers=["tag", "sense", "links"])


def test_correcting_a_translation_keeps_the_annotations_on_unchanged_tokens(projection, teammate):
    submit_answers(projection, teammate, validate=True)
    submit_edit(projection, teammate, "retype", typed="Or le taux grimpe")
    assert [item.state for item in get_displayed_values(projection, teammate)] == ["empty", "gold", "gold", "suggested"]
    assert list_values(projection, teammate, "links") == ["", "1", "2", "3"]


def test_retyping_keeps_a_manual_tokenization(treebank, owner):
    submit_edit(treebank, owner, "split", 10, "tan ben")
    submit_edit(treebank, owner, "retype", typed="L'òme canta al vesin, e Pau tanben.")
    assert " ".join(get_rows(treebank)[0].content.forms) == "L' òme canta a lo vesin , e Pau tan ben ."


def test_the_parts_of_a_split_token_share_its_sense_and_links(projection, teammate):
    submit_edit(projection, teammate, "split", 2, "ta ux")
    assert list_values(projection, teammate, "sense") == ["", "13319032-n|5", "", ""]
    assert list_values(projection, teammate, "links") == ["1", "2", "2", "3"]


def test_merged_projections_keep_judged_links_and_spans(projection, teammate):
    submit_answers(projection, teammate, {3: "2,3"}, layer="links", index=1)
    submit_answers(projection, teammate, {2: "02084071-n|3"}, layer="sense", index=1)
    submit_edit(projection, teammate, "merge-sentences")
    assert list_values(projection, teammate, "links") == ["1", "2", "3", "4", "6", "5,6"]
    assert get_displayed_values(projection, teammate, layer="sense")[4].value == "02084071-n|6"


def test_changing_a_link_reprojects_an_unjudged_sense_only(projection, teammate):
    submit_answers(projection, teammate, {2: "", 3: "2"}, layer="links")
    assert list_values(projection, teammate, "sense") == ["", "", "13319032-n"]
    submit_answers(projection, teammate, {3: "00001740-v"}, layer="sense")
    submit_answers(projection, teammate, {3: "3"}, layer="links")
    assert get_displayed_values(projection, teammate, layer="sense")[2].value == "00001740-v"


def test_a_new_change_clears_the_redo_stack(corpus, teammate):
    submit_answers(corpus, teammate, {3: "PRON"})
    undo_change(author=teammate, corpus=corpus)
    redo_change(author=teammate, corpus=corpus)
    assert get_displayed_values(corpus, teammate)[2].value == "PRON"
    undo_change(author=teammate, corpus=corpus)
    submit_answers(corpus, teammate, {1: "X"})
    with pytest.raises(UserError, match="nothing to redo"):
        redo_change(author=teammate, corpus=corpus)


STEP_KINDS = ["tag", "lemma", "respell", "split", "merge", "multiword", "retype", "split-sentence", "merge-sentences"]
# Each step is a kind, and two numbers that select a sentence and one of its tokens.
STEPS = st.lists(st.tuples(st.sampled_from(STEP_KINDS), st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=8)


def apply_step(corpus, user, kind, sentence_number, token_number):
    index = sentence_number % len(get_rows(corpus))
    sentence = get_rows(corpus)[index].content
    token = sentence.tokens[token_number % len(sentence.tokens)]
    if kind in ("tag", "lemma"):
        return submit_answers(corpus, user, {token.id: "X"}, layer=kind, index=index)
    # "retype" replaces up to two words by up to two others.
    words = sentence.text.split(" ")
    start = token_number % len(words)
    words[start : start + sentence_number % 3] = ["mai", "ara"][: token_number % 3]
    texts_by_kind = {
        "respell": "nòu",
        "split": f"{token.form[0]} {token.form[1:]}",
        "multiword": "de lo",
        "retype": " ".join(words),
    }
    return submit_edit(corpus, user, kind, token.id, texts_by_kind.get(kind, ""), index=index)


def fill_missing_tags(conllu):
    """Tag the new tokens of `conllu` as X, since the validator requires a tag on every token."""
    rows = [line.split("\t") for line in conllu.split("\n")]
    for columns in rows:
        if columns[0].isdigit() and columns[3] == "_":
            columns[3] = "X"
    return "\n".join("\t".join(columns) for columns in rows)


@settings(max_examples=60)
@given(STEPS)
def test_any_edits_export_as_valid_conllu_and_undo_to_the_same_bytes(treebank, owner, validate_conllu, steps):
    with transaction.atomic():
        change_count = 0
        for step in steps:
            try:
                change = apply_step(treebank, owner, *step)
            except UserError:
                continue
            if change.kind != "repeat":
                change_count += 1
            assert validate_conllu(fill_missing_tags(export_conllu(treebank, "all"))) == ""
        edited_export = export_conllu(treebank, "all")
        for _ in range(change_count):
            undo_change(author=owner, corpus=treebank)
        assert export_conllu(treebank) == TREEBANK
        for _ in range(change_count):
            redo_change(author=owner, corpus=treebank)
        assert export_conllu(treebank, "all") == edited_export
        transaction.set_rollback(True)
