"""`Export`: which sentences and values it writes, document headers, and sense identifiers."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from corpora.core.annotations import Suggestion
from corpora.exceptions import UserError
from corpora.exports.exporter import Export
from corpora.services.documents import update_document
from corpora.services.suggestions import refresh_suggestions
from tests.support.factories import submit_answers
from tests.support.import_export import (
    DOG,
    LENDER,
    SHORE,
    SONG,
    TALE,
    export_bytes,
    export_text,
    import_content,
    install_small_wordnet,
    make_conllu,
)

pytestmark = pytest.mark.django_db
SEMCOR_BANK = (
    "<contextfile concordance=brown><context filename=a><s snum=1>\n{}\n</s></context></contextfile>\n".format(
        "<wf cmd=done pos=NN lemma=bank wnsn=1 lexsn=1:17:01::>banks</wf>"
    )
)


def parse_forms(text):
    return [line.split("\t")[1] for line in text.split("\n") if line[:1].isdigit()]


def test_rule_8_only_entirely_gold_sentences_are_exported_and_the_rest_are_counted(corpus, owner):
    submit_answers(corpus, owner, validate=True)
    submit_answers(corpus, owner, {1: "DET"}, index=1)
    export = Export(corpus)
    assert parse_forms(b"".join(export).decode()) == ["Lo", "can", "la", "vei", "."]
    assert export.format_summary().startswith("Exported 1 sentence. Left out 2, as not wholly gold.")
    assert (export.counts.gold, export.counts.left_out) == (1, 2)


def test_rule_8_a_gold_export_omits_suggestions_in_other_layers(corpus, owner):
    suggestion = Suggestion("guess", 0.9, "model:1")
    refresh_suggestions(
        corpus, corpus.sentences.all(), lambda rows: [{"lemma": [suggestion] * row.token_count} for row in rows]
    )
    submit_answers(corpus, owner, validate=True)
    assert "1\tLo\t_\tDET\t" in export_text(corpus)
    assert "guess" not in export_text(corpus)
    assert "1\tLo\tguess\tDET\t_\t_\t_\t_\t_\tSuggested=lemma:0.9\n" in export_text(corpus, status="all")


def test_rule_8_status_all_exports_every_token_and_marks_each_suggestion(corpus, owner):
    submit_answers(corpus, owner, {3: "PRON"})
    token_lines = [line for line in export_text(corpus, status="all").split("\n") if line[:1].isdigit()]
    assert len(token_lines) == 14
    assert [line.split("\t")[1:4] for line in token_lines if "Suggested=tag" not in line] == [["la", "_", "PRON"]]


def test_an_export_hides_other_judgements_from_a_blind_annotator(corpus, teammate, colleague):
    corpus.quorum = 2
    corpus.save()
    for user in (teammate, colleague):
        submit_answers(corpus, user, {3: "PRON"}, validate=True)
    submit_answers(corpus, colleague, {1: "X"}, index=1)
    assert "PRON" in export_text(corpus)
    assert export_text(corpus, user=teammate) == ""
    exported = export_text(corpus, user=teammate, status="all")
    assert "\tla\t_\tPRON\t" in exported
    assert "\tX\t" not in exported


def test_a_correction_changes_only_its_tokens_line(owner):
    corpus = import_content(TALE + SONG, status="gold", owner=owner).corpus
    submit_answers(corpus, owner, {2: "PROPN"}, index=1)
    assert export_text(corpus) == TALE.replace("luna\tNOUN", "luna\tPROPN") + SONG


def test_a_document_keeps_its_header_when_its_first_sentence_is_omitted(owner):
    corpus = import_content(TALE, owner=owner).corpus
    submit_answers(corpus, owner, index=1, validate=True)
    assert export_text(corpus).startswith("# newdoc id = tale\n# sent_id = tales2\n")


def test_an_edited_name_and_metadata_survive_export_and_import():
    corpus = import_content(TALE, status="gold").corpus
    update_document(corpus.documents.get(), "conte", {"dialect": "gascon"})
    reimported = import_content(export_text(corpus), corpus="again").corpus.documents.get()
    assert (reimported.name, reimported.metadata) == ("conte", {"dialect": "gascon"})


def test_exports_filter_by_document_dialect_and_status(owner):
    corpus = import_content(TALE + SONG, owner=owner).corpus
    corpus.documents.filter(name="song").update(metadata={"dialect": "gascon"})
    submit_answers(corpus, owner, validate=True)
    submit_answers(corpus, owner, {1: "1"}, index=1, layer="flag")
    assert parse_forms(export_text(corpus, status="all", metadata={"dialect": "Gascon"})) == ["Se", "canta"]
    assert parse_forms(export_text(corpus, status="unfinished", documents=["tale"])) == ["La", "luna", "brilha"]
    assert parse_forms(export_text(corpus, status="flagged")) == ["La", "luna", "brilha"]


@pytest.mark.parametrize("arguments", [{"documents": ["lost"]}, {"metadata": {"dialect": "lost"}}, {"format": "lost"}])
def test_an_unknown_document_metadata_value_or_format_is_rejected(corpus, arguments):
    with pytest.raises(UserError, match="“lost”"):
        export_text(corpus, **arguments)


def test_a_corrected_english_sense_gets_its_sense_key(owner):
    install_small_wordnet()
    corpus = import_content(SEMCOR_BANK, "br-a01", language="en", status="gold", owner=owner).corpus
    submit_answers(corpus, owner, {1: LENDER}, layer="sense")
    assert 'wnsn="2"' in export_text(corpus, "semcor")
    assert 'lexsn="1:14:00::"' in export_text(corpus, "semcor")


def test_no_sense_key_is_written_for_a_synset_that_lacks_the_lemma(owner):
    install_small_wordnet()
    corpus = import_content(SEMCOR_BANK, "br-a01", language="en", status="gold", owner=owner).corpus
    submit_answers(corpus, owner, {1: DOG}, layer="sense")
    assert export_text(corpus).endswith(f"\tSynset={DOG}\n\n")


def test_senses_in_other_languages_are_exported_as_synset_ids():
    install_small_wordnet()
    corpus = import_content(make_conllu(f"bank/NOUN/bank/Synset={SHORE}"), language="de", status="gold").corpus
    assert export_text(corpus, "wsd-keys").split()[1:] == [SHORE]


def test_conllu_with_sense_keys_is_resolved_and_exported_byte_for_byte():
    install_small_wordnet()
    text = make_conllu("bank/NOUN/bank/SenseKey=bank%1:17:01::", f"dog/NOUN/dog/Synset={DOG}")
    report = import_content(text, language="en", status="gold")
    assert (report.statistics.resolved_sense_count, export_text(report.corpus)) == (2, text)


def test_senses_can_be_exported_as_babelnet_ids():
    corpus = import_content(make_conllu(f"can/NOUN/can/Synset={DOG}"), status="gold").corpus
    import_content(f"bn:00015267n\t{DOG}\n", "babelnet.tsv")
    assert export_text(corpus, "wsd-keys", babelnet=True).split()[1:] == ["bn:00015267n"]


@pytest.mark.parametrize("export_format", ["conllu", "csv", "release"])
def test_the_query_count_does_not_depend_on_the_sentence_count(export_format):
    query_counts = set()
    for sentence_count in (2, 20):
        content = make_conllu(*["can/NOUN"] * sentence_count)
        corpus = import_content(content, corpus=str(sentence_count), status="gold").corpus
        with CaptureQueriesContext(connection) as queries:
            assert export_bytes(corpus, export_format)
        query_counts.add(len(queries))
    assert len(query_counts) == 1
    assert min(query_counts) > 0


def test_the_summary_lists_what_the_format_omits(corpus):
    assert "leaves out comments, sentence ids, multiwords" in Export(corpus, "vertical").format_summary()
    lossless_summary = Export(corpus, "jsonl").format_summary()
    assert lossless_summary.startswith("Exported 0 sentences.")
    assert "leaves out" not in lossless_summary
