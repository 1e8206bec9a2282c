"""Rule 12: an edit keeps human work or says what it drops, and passes on no machine value of the old form."""

import pytest

from annotate.review.edit_notices import describe_dropped_work
from corpora.core.layers import EXPRESSION_LEMMA
from corpora.core.visibility import LayerValue
from corpora.exceptions import UserError
from corpora.review.undo import redo_change, undo_change
from tests.support.factories import (
    add_suggestions,
    export_conllu,
    get_displayed_values,
    get_rows,
    make_corpus,
    make_translated_sentence,
    submit_answers,
    submit_edit,
)

PROJECTED_SENSE = "08414119-n"
CHOSEN_SENSE = "08414381-n"
MODEL_SENSE = "00000001-n"


@pytest.fixture
def projection(members):
    sentences = [
        make_translated_sentence(
            f"les/DET/le grand/ADJ/grand jurys/NOUN/jury/{PROJECTED_SENSE} siègent/VERB/siéger ici/ADV/ici",
            f"the grand juries/NOUN/jury/{PROJECTED_SENSE} sit here",
            {1: [1], 2: [2], 3: [3], 4: [4], 5: [5]},
        ),
        make_translated_sentence(
            "un/DET chien/NOUN/chien/02084071-n noir/ADJ", "a black dog/NOUN/dog/02084071-n", {2: [3], 3: [2]}
        ),
    ]
    return make_corpus(sentences, members=members, language="fr", layers=["tag", "sense", "links"])


def get_layer_value(corpus, user, form, layer, index=0):
    return get_displayed_values(corpus, user, index, layer)[get_rows(corpus)[index].content.forms.index(form)]


def get_span_forms(corpus, value, index=0):
    span_ids = value.partition("|")[2].split(",")
    return [token.form for token in get_rows(corpus)[index].content.tokens if str(token.id) in span_ids]


SPAN_EDITS = [
    (("respell", 2, "grands"), ["grands"]),
    (("split", 2, "gr and"), ["gr", "and"]),
    (("multiword", 2, "très grands"), ["très", "grands"]),
    (("merge", 1, ""), ["les grand"]),
    (("retype", 0, "les très grands jurys siègent ici"), ["grands"]),
    (("retype", 0, "ces hauts jurys siègent ici"), ["hauts"]),
    (("retype", 0, "ici siègent les jurys grand"), ["grand"]),
]


@pytest.mark.parametrize(("edit", "expected_forms"), SPAN_EDITS)
def test_rule_12_spans_of_annotations_and_suggestions_follow_an_edit(
    projection, teammate, colleague, edit, expected_forms
):
    submit_answers(projection, teammate, {3: f"{CHOSEN_SENSE}|2"}, layer="sense")
    add_suggestions(projection, {"jurys": f"{MODEL_SENSE}|2"}, layer="sense", runners_up=((f"{CHOSEN_SENSE}|2", 0.1),))
    original_export = export_conllu(projection, "all")
    assert describe_dropped_work(submit_edit(projection, colleague, *edit)) == ""
    item = get_layer_value(projection, teammate, "jurys", "sense")
    assert (item.state, item.value.partition("|")[0]) == ("gold", CHOSEN_SENSE)
    assert get_span_forms(projection, item.value) == expected_forms
    suggestion = get_rows(projection)[0].get_annotations().suggestions["sense"][3]
    assert get_span_forms(projection, suggestion.value) == expected_forms
    assert suggestion.alternatives == ((item.value, 0.1),)
    undo_change(author=colleague, corpus=projection)
    assert export_conllu(projection, "all") == original_export


def test_rule_12_every_blind_annotation_follows_successive_edits(members, owner, teammate, colleague):
    corpus = make_corpus(["oui", "grand jurys"], members=members, quorum=2, layers=["sense"])
    submit_answers(corpus, teammate, {2: f"{CHOSEN_SENSE}|1"}, layer="sense", index=1)
    submit_answers(corpus, colleague, {2: f"{MODEL_SENSE}|1"}, layer="sense", index=1)
    submit_edit(corpus, owner, "respell", 1, "grands", index=1)
    submit_edit(corpus, owner, "split", 3, "grand s", index=1)
    submit_edit(corpus, owner, "merge-sentences")
    assert get_displayed_values(corpus, teammate, layer="sense")[3] == LayerValue(f"{CHOSEN_SENSE}|2,3", "judged")
    assert get_displayed_values(corpus, colleague, layer="sense")[3] == LayerValue(f"{MODEL_SENSE}|2,3", "judged")


def test_an_annotation_whose_span_followed_an_edit_can_be_undone_and_redone(projection, teammate, colleague):
    submit_answers(projection, teammate, {3: f"{CHOSEN_SENSE}|2"}, layer="sense")
    submit_edit(projection, colleague, "respell", 2, "grands")
    undo_change(author=teammate, corpus=projection)
    assert get_layer_value(projection, teammate, "jurys", "sense").value == PROJECTED_SENSE
    redo_change(author=teammate, corpus=projection)
    assert get_layer_value(projection, teammate, "jurys", "sense") == LayerValue(f"{CHOSEN_SENSE}|6", "gold")


@pytest.mark.parametrize(("edit", "index"), [(("retype", 0, "les jurys siègent ici"), 0), (("split-sentence", 3), 1)])
def test_rule_12_a_sense_whose_span_is_cut_stays_and_is_reported(projection, teammate, edit, index):
    submit_answers(projection, teammate, {3: f"{CHOSEN_SENSE}|2,4"}, layer="sense")
    change = submit_edit(projection, teammate, *edit)
    assert get_layer_value(projection, teammate, "jurys", "sense", index) == LayerValue(f"{CHOSEN_SENSE}|4", "gold")
    assert describe_dropped_work(change) == "Check these senses, whose spans lost a word: jurys."
    undo_change(author=teammate, corpus=projection)
    assert get_layer_value(projection, teammate, "jurys", "sense") == LayerValue(f"{CHOSEN_SENSE}|2,4", "gold")


def test_rule_12_an_expression_lemma_moves_with_its_tokens_and_is_dropped_when_one_changes(projection, teammate):
    submit_answers(projection, teammate, {2: "02084071-n|3"}, layer="sense", index=1)
    submit_answers(projection, teammate, {2: "chien noir|3"}, layer=EXPRESSION_LEMMA, index=1)
    submit_edit(projection, teammate, "merge-sentences")
    assert get_layer_value(projection, teammate, "chien", EXPRESSION_LEMMA) == LayerValue("chien noir|8", "gold")
    change = submit_edit(projection, teammate, "respell", 8, "blanc")
    assert "chien (expression lemma)" in describe_dropped_work(change)
    export = export_conllu(projection, "all")
    assert "\tblanc\t" in export
    assert "chien noir" not in export


@pytest.mark.parametrize(
    ("edit", "layer", "value"),
    [(("respell", 2, "grands"), "sense", f"{CHOSEN_SENSE}|6"), (("merge-sentences",), "links", "8")],
)
def test_undo_and_redo_leave_no_reference_to_a_missing_token(projection, teammate, colleague, edit, layer, value):
    submit_edit(projection, colleague, *edit)
    submit_answers(projection, teammate, {3: value}, layer=layer)
    with pytest.raises(UserError, match="Later work"):
        undo_change(author=colleague, corpus=projection)
    undo_change(author=teammate, corpus=projection)
    undo_change(author=colleague, corpus=projection)
    with pytest.raises(UserError, match="Later work"):
        redo_change(author=teammate, corpus=projection)


@pytest.mark.parametrize("new_form", ["jurés", "jury", "জুরি"])
def test_rule_12_a_replaced_token_inherits_no_machine_value_of_its_old_form(projection, teammate, new_form):
    add_suggestions(projection, {"jurys": "Number=Plur"}, layer="feats")
    add_suggestions(projection, {"jurys": "juries"}, layer="gloss")
    assert describe_dropped_work(submit_edit(projection, teammate, "respell", 3, new_form)) == ""
    token = get_rows(projection)[0].content.tokens[2]
    assert (token.lemma, token.feats, token.gloss) == ("", "", "")
    assert (token.upos, token.sense, token.links) == ("NOUN", PROJECTED_SENSE, (3,))


def test_rule_12_a_replaced_token_inherits_no_classifier_sense(projection, teammate):
    add_suggestions(projection, {"siègent": "01543123-v"}, layer="sense")
    submit_edit(projection, teammate, "respell", 4, "délibèrent")
    assert get_layer_value(projection, teammate, "délibèrent", "sense") == LayerValue()


@pytest.mark.parametrize(
    ("error_label", "expected_sense"), [("bad-translation", PROJECTED_SENSE), ("wrong-source", "")]
)
def test_rule_12_a_replaced_token_inherits_no_error_label(projection, teammate, error_label, expected_sense):
    submit_answers(projection, teammate, {3: error_label}, layer="sense")
    submit_answers(projection, teammate, {3: "jury"}, layer="lemma")
    change = submit_edit(projection, teammate, "retype", typed="les grand conseils siègent ici")
    assert get_layer_value(projection, teammate, "conseils", "sense").value == expected_sense
    assert get_rows(projection)[0].content.tokens[2].lemma == ""
    assert describe_dropped_work(change) == (
        "These answers were about replaced words, and no longer count: jurys (lemma, sense). Undo brings them back."
    )
    assert describe_dropped_work(undo_change(author=teammate, corpus=projection)) == ""
    assert "jurys (lemma, sense)" in describe_dropped_work(redo_change(author=teammate, corpus=projection))


def test_rule_12_tokens_that_only_move_keep_their_ids_and_annotations(projection, teammate):
    submit_answers(projection, teammate, {5: "X"}, validate=True)
    change = submit_edit(projection, teammate, "retype", typed="ici siègent les jurys grand")
    assert [token.id for token in get_rows(projection)[0].content.tokens] == [5, 4, 1, 3, 2]
    assert get_rows(projection)[0].is_gold
    assert describe_dropped_work(change) == ""


def test_a_token_that_moves_and_changes_case_keeps_its_own_values(projection, teammate):
    submit_edit(projection, teammate, "retype", typed="Ici les grand jurys siègent")
    token = get_rows(projection)[0].content.tokens[0]
    assert (token.form, token.upos, token.links) == ("Ici", "ADV", (5,))


def test_a_multiword_and_a_split_token_survive_a_retyping_around_them(members, teammate):
    corpus = make_corpus(["parla al vesin tanben"], members=members)
    submit_edit(corpus, teammate, "multiword", 2, "a lo")
    submit_edit(corpus, teammate, "split", 4, "tan ben")
    submit_edit(corpus, teammate, "retype", typed="al vesin tot tanben parla")
    sentence = get_rows(corpus)[0].content
    assert [token.id for token in sentence.tokens] == [5, 6, 3, 9, 7, 8, 1]
    assert sentence.text == "al vesin tot tanben parla"


@pytest.mark.parametrize("edit", [("split-sentence", 3), ("merge-sentences",), ("split", 2, "gr and"), ("merge", 1)])
def test_rule_12_undo_and_redo_after_a_refresh_keep_suggestions_on_all_tokens(projection, teammate, edit):
    def refresh_lemmas(lemma):
        add_suggestions(
            projection, {form: lemma for row in get_rows(projection) for form in row.content.forms}, layer="lemma"
        )

    def get_lemmas():
        return [
            row.suggestions["lemma"][token.id].value for row in get_rows(projection) for token in row.content.tokens
        ]

    refresh_lemmas("first")
    submit_edit(projection, teammate, *edit)
    refresh_lemmas("second")
    undo_change(author=teammate, corpus=projection)
    # The tokens that "split" or "merge" had replaced were not refreshed.
    assert get_lemmas()[2:] == ["second"] * 6
    refresh_lemmas("third")
    redo_change(author=teammate, corpus=projection)
    assert get_lemmas()[3:] == ["third"] * (len(get_lemmas()) - 3)


def test_undo_restores_the_span_of_a_suggestion_made_after_the_edit(projection, teammate):
    submit_edit(projection, teammate, "respell", 2, "grands")
    add_suggestions(projection, {"siègent": "01543123-v|6"}, layer="sense")
    undo_change(author=teammate, corpus=projection)
    assert get_layer_value(projection, teammate, "siègent", "sense").value == "01543123-v|2"
