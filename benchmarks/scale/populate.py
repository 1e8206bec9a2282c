"""Functions that run in the benchmarked installation's Django shell, to simulate a review and enlarge the corpora."""

import json
import random

from django.contrib.auth.models import User
from django.db import connection, transaction

from corpora.models import Corpus, DocumentRow, Judgement, Role, SentenceRow
from corpora.review.judgements import AnnotationInput, Submission, record_judgements
from harness.live_instance import PASSWORD
from harness.simulated_annotator import TAGS
from models.models import ModelVersion

USERNAMES = ("ana", "bea", "carl", "dom")
# The percentage of sentences that two annotators validate blind.
BLIND_PERCENT = 2
# The percentage of sentences, from the start of the corpus, that one annotator validates.
REVIEWED_PERCENT = 4
# The probability that an annotator replaces a tag with a random one.
CORRECTION_PROBABILITY = 0.05


def get_french_corpus():
    return Corpus.objects.published().get(language="fr", source__isnull=False)


def simulate_team_review():
    """Create the admin and the annotators, and record their validations of the French corpus."""
    corpus = get_french_corpus()
    rng = random.Random(0)
    User.objects.create_superuser("admin", password=PASSWORD)
    users = [User.objects.create_user(username, password=PASSWORD) for username in USERNAMES]
    for user in users:
        corpus.memberships.create(user=user, role=Role.ANNOTATOR)
        corpus.source.memberships.create(user=user, role=Role.ANNOTATOR)
    # The derived fields need no update: the only sentences whose quorum changes are judged below, which updates them.
    corpus.quorum = 2
    corpus.quorum_percent = BLIND_PERCENT
    corpus.save()
    rows = corpus.sentences.filter(is_imported_gold=False).in_reading_order()
    leading_ids = rows.values_list("pk", flat=True)[: max(2, rows.count() * REVIEWED_PERCENT // 100)]
    # There are 100 sample buckets for each percent.
    blind_ids = set(rows.filter(sample_bucket__lt=100 * BLIND_PERCENT).values_list("pk", flat=True))
    for chunk in rows.filter(pk__in={*leading_ids, *blind_ids}).iter_chunks():
        with transaction.atomic():
            for row in chunk:
                for user in rng.sample(users, 2 if row.pk in blind_ids else 1):
                    record_judgements(author=user, corpus=corpus, submissions=[_build_submission(row, user, rng)])


def _build_submission(row, user, rng):
    view = row.get_view(row.corpus.get_viewer(user))
    annotations = []
    for token in view.tokens:
        for layer in row.corpus.layers:
            displayed_value = view.get_layer_value(token, layer).value
            value = rng.choice(TAGS) if layer == "tag" and rng.random() < CORRECTION_PROBABILITY else displayed_value
            annotations.append(AnnotationInput(token.id, layer, value, displayed_value))
    return Submission(row.pk, row.text_version, 0, annotations)


def duplicate_documents(copy_count):
    """Copy the rows of the French corpus and of its source until each document exists `copy_count` times.

    Judgements are copied too. Projecting that many documents would take much longer.
    """
    corpus = get_french_corpus()
    documents = list(DocumentRow.objects.filter(corpus__in=[corpus, corpus.source]).order_by("pk"))
    sentence_join = """JOIN corpora_sentencerow old_sentence ON old_sentence.id = old.sentence_id
        JOIN corpora_sentencerow new_sentence ON new_sentence.position = old_sentence.position
        WHERE new_sentence.document_id = %s AND old_sentence.document_id = %s"""
    for document in documents * (copy_count - 1):
        with transaction.atomic():
            copy = DocumentRow.objects.get(pk=document.pk)
            copy.pk = None
            copy.name = f"{copy.name}-{DocumentRow.objects.count()}"
            copy.save()
            _copy_rows(SentenceRow, "document_id", "%s", "WHERE old.document_id = %s", [copy.pk, document.pk])
            _copy_rows(Judgement, "sentence_id", "new_sentence.id", sentence_join, [copy.pk, document.pk])


def _copy_rows(model, foreign_key_column, foreign_key_sql, filter_sql, parameters):
    """Copy the rows of `model`, aliased `old`, that `filter_sql` selects, with another value for one foreign key."""
    table = model._meta.db_table
    columns = [
        f'"{field.column}"' for field in model._meta.concrete_fields if field.column not in ("id", foreign_key_column)
    ]
    old_columns = ", ".join(f"old.{column}" for column in columns)
    statement = f"""INSERT INTO {table} ({foreign_key_column}, {", ".join(columns)})
        SELECT {foreign_key_sql}, {old_columns} FROM {table} old {filter_sql} ORDER BY old.id"""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)


def analyze_tables():
    """Update the query planner's statistics, as PostgreSQL's autovacuum does some minutes after a bulk write."""
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def print_url_parameters():
    """Print, as JSON, the values of the placeholders in the URLs of `endpoints`, and the French corpus's name."""
    corpus = get_french_corpus()
    row = corpus.sentences.filter(annotator_count__gt=0).in_reading_order()[0]
    parameters = {
        "fr": corpus.pk,
        "en": corpus.source_id,
        "sentence": row.pk,
        "document": row.document_id,
        "version": ModelVersion.objects.filter(is_active=True, language="fr").values_list("pk", flat=True).first(),
        "sample": "sample=1" if corpus.sample else "",
        "corpus_name": corpus.name,
    }
    print(json.dumps(parameters))
