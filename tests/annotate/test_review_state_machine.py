"""Two users judge, edit and undo in any order, while suggestions are refreshed and models are rolled back."""

from collections import Counter
from itertools import count

import pytest
from django.db import transaction
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from msgspec.structs import replace

from annotate.tasks.training import refresh_model_output
from corpora.core.layers import LAYERS
from corpora.core.senses import join_sense, split_ids, split_sense
from corpora.core.visibility import SYSTEM_VIEWER
from corpora.exceptions import UserError
from corpora.imports.lexicons import install_lexicon, install_wordnet
from corpora.progress import ignore_progress
from corpora.reports.gold_wordnet import build_gold_wordnet
from corpora.review.undo import undo_change
from corpora.services.derived_fields import DERIVED_FIELDS, JUDGEMENT_DERIVED_FIELDS, update_derived_fields
from models.services import versions
from tests.models.wsd import toy_wordnet
from tests.support.factories import export_conllu, get_rows, make_corpus, submit_answers, submit_edit
from tests.support.training import train_senses, train_tagger

# No form occurs twice, so a form identifies a word through any edit.
PARALLEL_LINES = [
    (
        f"une/DET/un banque/NOUN/banque/{toy_wordnet.BANK} privée/ADJ/privé paie/VERB/payer/{toy_wordnet.PAY}",
        f"a bank/NOUN/bank/{toy_wordnet.BANK} quietly pays/VERB/pay/{toy_wordnet.PAY}",
    ),
    (
        f"les/DET/le souris/NOUN/souris/{toy_wordnet.RODENT} nagent/VERB/nager/{toy_wordnet.SWIM}",
        f"the mice/NOUN/mouse/{toy_wordnet.RODENT} swim/VERB/swim/{toy_wordnet.SWIM}",
    ),
    (
        f"cette/DET/ce rivière/NOUN/rivière/{toy_wordnet.RIVER} déborde/VERB/déborder souvent/ADV/souvent",
        f"this river/NOUN/river/{toy_wordnet.RIVER} overflows often",
    ),
]
WORD_EDITS = ("respell", "split", "merge", "multiword", "split-sentence", "merge-sentences")
USER_INDEX = st.integers(0, 1)
WORD_INDEX = st.integers(0, 30)
# Random at each write, and so never equal to a recomputed value.
RANDOM_COLUMNS = {"cache_token"}


@pytest.fixture
def model_versions(db, settings, tmp_path):
    """Two taggers and two sense classifiers, oldest first."""
    settings.MEDIA_ROOT = tmp_path
    install_wordnet(toy_wordnet.SYNSETS)
    install_lexicon("omw", "French", "fr", toy_wordnet.FRENCH)
    make_corpus(toy_wordnet.LINES, trusted=True, name="Training", language="fr", layers=["tag", "sense"])
    taggers = [train_tagger("fr", recipe=recipe) for recipe in ("naive-bayes", "maxent")]
    classifiers = [train_senses("fr", recipe=recipe, refresh=False) for recipe in ("naive-bayes", "maxent")]
    return [taggers[0], classifiers[0], taggers[1], classifiers[1]]


def create_corpus(corpus_kind, members):
    sentences = [toy_wordnet.build_projected_sentence(target, source) for target, source in PARALLEL_LINES]
    layers = ["tag", "sense", "links"]
    if corpus_kind == "plain-text":
        sentences = [" ".join(sentence.forms) for sentence in sentences]
        layers = ["tag", "sense"]
    if corpus_kind == "gold":
        sentences = [replace(sentence, comments=[f"# sent_id = s{index}"]) for index, sentence in enumerate(sentences)]
    is_gold = corpus_kind == "gold"
    return make_corpus(sentences, members=members, trusted=is_gold, name="French", language="fr", layers=layers)


def activate_version(version):
    versions.activate_version(version)
    refresh_model_output(ignore_progress, version.kind, version.language, sample=False)


def describe_value(layer, value, sentence):
    """Return `value` without token ids, which change when words move to another sentence."""
    if layer == "links":
        return sorted(word.form for word in sentence.source if word.id in split_ids(value))
    return split_sense(value)[0] if layer == "sense" else value


class ReviewMachine(RuleBasedStateMachine):
    """Each rule is one write. `teardown` undoes them all, and expects the initial exports."""

    def __init__(self, corpus, users, model_versions):
        super().__init__()
        self.savepoint = transaction.savepoint_create()
        self.corpus = corpus
        self.users = users
        self.model_versions = model_versions
        self.initial_exports = self.export_corpus()
        self.is_refreshed = False
        # The changes that have not been undone, oldest first, each with the forms that it annotated.
        self.changes = []
        self.new_forms = (f"mot{number}x" for number in count())

    def export_corpus(self):
        return export_conllu(self.corpus), export_conllu(self.corpus, "all")

    def select_word(self, word_index):
        """Return a sentence's index, the sentence and one of its tokens."""
        sentences = [row.content for row in get_rows(self.corpus)]
        words = [(index, sentence, token) for index, sentence in enumerate(sentences) for token in sentence.tokens]
        return words[word_index % len(words)]

    def collect_annotations(self):
        """Return, by form, the annotations on each word whose form is unique."""
        words = [(row.get_annotations(), token) for row in get_rows(self.corpus) for token in row.content.tokens]
        form_counts = Counter(token.form for _annotations, token in words)
        return {
            token.form: {
                (user_id, layer): describe_value(layer, annotation.value, annotations.sentence)
                for layer in LAYERS
                for user_id, annotation in annotations.get_user_annotations(token, layer)
            }
            for annotations, token in words
            if form_counts[token.form] == 1
        }

    def apply_write(self, write, user=None, annotated_forms=()):
        """Call `write`, and check that only `user`'s values on `annotated_forms` changed. Return None if rejected."""
        annotations_before = self.collect_annotations()
        try:
            result = write()
        except UserError:
            assert self.collect_annotations() == annotations_before
            return None
        annotations_after = self.collect_annotations()
        for form in annotations_before.keys() & annotations_after.keys():
            for (user_id, layer), value in annotations_before[form].items():
                if not (form in annotated_forms and user_id == user.pk):
                    assert annotations_after[form].get((user_id, layer)) == value, (form, layer)
        return result

    def apply_change(self, write, user, annotated_forms=()):
        change = self.apply_write(write, user, annotated_forms)
        if change and change.kind != "repeat":
            self.changes.append((change, annotated_forms))

    def judge_word(self, user_index, word_index, layer, value):
        user = self.users[user_index]
        index, _sentence, token = self.select_word(word_index)
        values = {token.id: value}
        self.apply_change(
            lambda: submit_answers(self.corpus, user, values, index=index, layer=layer), user, [token.form]
        )

    def edit_text(self, user_index, index, kind, token_id=0, typed=""):
        user = self.users[user_index]
        self.apply_change(lambda: submit_edit(self.corpus, user, kind, token_id, typed, index=index), user)

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX, tag=st.sampled_from(["NOUN", "X"]))
    def judge_tag(self, user_index, word_index, tag):
        self.judge_word(user_index, word_index, "tag", tag)

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX)
    def judge_lemma(self, user_index, word_index):
        self.judge_word(user_index, word_index, "lemma", next(self.new_forms))

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX, span_index=st.none() | WORD_INDEX)
    def judge_sense(self, user_index, word_index, span_index):
        _index, sentence, token = self.select_word(word_index)
        other_ids = [other.id for other in sentence.tokens if other.id != token.id]
        span = (other_ids[span_index % len(other_ids)],) if span_index is not None and other_ids else ()
        self.judge_word(user_index, word_index, "sense", join_sense(toy_wordnet.SHORE, span))

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX, links=st.sampled_from(["", "2", "2,3"]))
    def judge_links(self, user_index, word_index, links):
        self.judge_word(user_index, word_index, "links", links)

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX)
    def validate_sentence(self, user_index, word_index):
        user = self.users[user_index]
        index, sentence, _token = self.select_word(word_index)
        self.apply_change(lambda: submit_answers(self.corpus, user, index=index, validate=True), user, sentence.forms)

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX, kind=st.sampled_from(WORD_EDITS))
    def edit_word(self, user_index, word_index, kind):
        index, _sentence, token = self.select_word(word_index)
        typed = {
            "respell": next(self.new_forms),
            "split": f"{token.form[:2]} {token.form[2:]}",
            "multiword": f"{next(self.new_forms)} {next(self.new_forms)}",
        }
        self.edit_text(user_index, index, kind, token.id, typed.get(kind, ""))

    @rule(user_index=USER_INDEX, word_index=WORD_INDEX, action=st.sampled_from(["insert", "replace", "delete", "move"]))
    def retype_sentence(self, user_index, word_index, action):
        index, sentence, _token = self.select_word(word_index)
        words = sentence.text.split(" ")
        position = word_index % len(words)
        if action != "insert":
            removed_word = words.pop(position)
        if action in ("insert", "replace"):
            words.insert(position, next(self.new_forms))
        if action == "move":
            words.insert(0, removed_word)
        self.edit_text(user_index, index, "retype", typed=" ".join(words))

    @rule(user_index=USER_INDEX)
    def undo_latest_change(self, user_index):
        user = self.users[user_index]
        own_changes = [entry for entry in self.changes if entry[0].author == user]
        if not own_changes:
            return
        _change, annotated_forms = own_changes[-1]
        if self.apply_write(lambda: undo_change(author=user, corpus=self.corpus), user, annotated_forms):
            self.changes.remove(own_changes[-1])

    @rule(kind=st.sampled_from(["pos", "senses"]))
    def refresh_suggestions(self, kind):
        self.is_refreshed = True
        self.apply_write(lambda: refresh_model_output(ignore_progress, kind, "fr", sample=False))

    @rule(version_index=st.integers(0, 3))
    def roll_back(self, version_index):
        self.is_refreshed = True
        self.apply_write(lambda: activate_version(self.model_versions[version_index]))

    @invariant()
    def check_derived_fields_are_current(self):
        def get_derived_values(row):
            row_values = {name: getattr(row, name) for name in DERIVED_FIELDS if name not in RANDOM_COLUMNS}
            return row_values, [
                [getattr(judgement, name) for name in JUDGEMENT_DERIVED_FIELDS]
                for judgement in row.judgements_by_user.values()
            ]

        for row in get_rows(self.corpus):
            stored_values = get_derived_values(row)
            update_derived_fields(row)
            assert stored_values == get_derived_values(row)

    @invariant()
    def check_the_wordnet_has_only_reviewed_values(self):
        reviewed_pairs = set()
        for row in get_rows(self.corpus):
            annotations = row.get_annotations()
            for token in row.content.tokens:
                values = {}
                for layer in ("lemma", "sense"):
                    values[layer] = {
                        annotation.value for _user_id, annotation in annotations.get_user_annotations(token, layer)
                    }
                    if row.is_imported_gold and not token.is_retokenized:
                        values[layer].add(token.get_value(layer))
                senses = [split_sense(sense)[0] for sense in values["sense"]]
                reviewed_pairs |= {(lemma, sense) for lemma in values["lemma"] for sense in senses}
        assert {
            (entry.lemma, entry.sense) for entry in build_gold_wordnet([(self.corpus, SYSTEM_VIEWER)])
        } <= reviewed_pairs

    def teardown(self):
        try:
            for change, _forms in reversed(self.changes):
                undo_change(author=change.author, corpus=self.corpus, target_id=change.pk)
            for version in self.model_versions[2:] if self.is_refreshed else ():
                activate_version(version)
            assert self.export_corpus() == self.initial_exports
        finally:
            transaction.savepoint_rollback(self.savepoint)


@pytest.mark.parametrize("corpus_kind", ["plain-text", "projected", "gold"])
def test_rule_12_no_sequence_of_writes_loses_work(corpus_kind, members, teammate, colleague, model_versions):
    corpus = create_corpus(corpus_kind, members)
    for version in model_versions[2:]:
        activate_version(version)
    run_state_machine_as_test(
        lambda: ReviewMachine(corpus, [teammate, colleague], model_versions),
        settings=settings(max_examples=20, stateful_step_count=15, phases=[Phase.generate]),
    )
