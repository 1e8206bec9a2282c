import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import corpora.models.corpus
import corpora.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Lexicon",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("wordnet", "WordNet"),
                            ("omw", "Lemmas linked to WordNet"),
                            ("babelnet", "BabelNet table"),
                            ("lexicon", "Tag lexicon"),
                            ("word-pairs", "Word pairs"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.TextField()),
                ("language", models.CharField(blank=True, max_length=35)),
                ("licence", models.TextField(blank=True)),
                ("credit", models.TextField(blank=True)),
                ("size", models.IntegerField(default=0)),
                ("sample", models.BooleanField(default=False)),
                ("digest", models.CharField(max_length=64)),
                ("ready", models.BooleanField(default=False)),
                ("batch", models.CharField(blank=True, max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name="Corpus",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("language", models.CharField(max_length=35)),
                ("licence", models.CharField(blank=True, max_length=200)),
                ("credit", models.TextField(blank=True)),
                ("guidelines", models.TextField(blank=True)),
                ("layers", models.JSONField(default=corpora.models.corpus.tag_layer)),
                (
                    "column",
                    models.CharField(choices=[("upos", "UPOS"), ("xpos", "XPOS")], default="upos", max_length=4),
                ),
                ("tagset", corpora.models.fields.StructField(default=list)),
                ("quorum", models.PositiveSmallIntegerField(default=1)),
                ("quorum_percent", models.PositiveSmallIntegerField(default=100)),
                ("unaided_percent", models.PositiveSmallIntegerField(default=0)),
                ("trains", models.BooleanField(default=True)),
                ("sample", models.BooleanField(default=False)),
                ("ready", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("deleted_at", models.DateTimeField(blank=True, null=True)),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="projections",
                        to="corpora.corpus",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                ("request", models.CharField(max_length=64)),
                ("seconds", models.FloatField(default=0)),
                ("undone", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpora.change"
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="corpora.corpus",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("metadata", corpora.models.fields.StructField(default=dict)),
                ("file_name", models.TextField(blank=True)),
                ("digests", models.JSONField(default=dict)),
                ("verbatim", models.BooleanField(default=False)),
                ("coverage", models.JSONField(default=dict)),
                ("ready", models.BooleanField(default=False)),
                ("batch", models.CharField(blank=True, max_length=40)),
                (
                    "assignees",
                    models.ManyToManyField(blank=True, related_name="assigned_documents", to=settings.AUTH_USER_MODEL),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="documents", to="corpora.corpus"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="projections",
                        to="corpora.documentrow",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EntryRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("folded", models.TextField(db_index=True)),
                ("word", models.TextField()),
                ("value", models.TextField(db_index=True)),
                ("note", models.TextField(blank=True)),
                ("rank", models.SmallIntegerField(default=0)),
                ("count", models.IntegerField(default=0)),
                (
                    "lexicon",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="entries", to="corpora.lexicon"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("reader", "Reader"),
                            ("annotator", "Annotator"),
                            ("curator", "Curator"),
                            ("manager", "Manager"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="corpora.corpus"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SentenceRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("place", models.IntegerField(blank=True, null=True)),
                (
                    "split",
                    models.CharField(choices=[("train", "train"), ("dev", "dev"), ("test", "test")], max_length=5),
                ),
                ("lot", models.SmallIntegerField()),
                ("trusted", models.BooleanField(default=False)),
                ("aside", models.BooleanField(default=False)),
                ("retired", models.BooleanField(default=False)),
                ("text_version", models.IntegerField(default=1)),
                ("last_id", models.IntegerField()),
                ("quorum", models.SmallIntegerField(default=1)),
                ("words", models.IntegerField()),
                ("gold_words", models.IntegerField(default=0)),
                ("complete", models.BooleanField(default=False)),
                ("judges", models.SmallIntegerField(default=0)),
                ("disputed", models.BooleanField(default=False)),
                ("flagged", models.BooleanField(default=False)),
                ("challenged", models.BooleanField(default=False)),
                ("doubt", models.FloatField(default=0)),
                ("stamp", models.IntegerField(default=0)),
                ("terms", models.TextField()),
                ("text", corpora.models.fields.StructField()),
                ("suggestions", corpora.models.fields.StructField(default=dict)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="corpora.corpus",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sentences",
                        to="corpora.documentrow",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", corpora.models.fields.StructField()),
                ("after", corpora.models.fields.StructField()),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="corpora.change"
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="corpora.sentencerow"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judgement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.IntegerField(default=0)),
                ("done", models.BooleanField(default=False)),
                ("answered", models.IntegerField(default=0)),
                ("kept", models.IntegerField(default=0)),
                ("answers", corpora.models.fields.StructField(default=dict)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgements",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "sentence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgements",
                        to="corpora.sentencerow",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SynsetRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(db_index=True, max_length=10)),
                ("definition", models.TextField()),
                ("synset", corpora.models.fields.StructField()),
                (
                    "lexicon",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="synsets",
                        to="corpora.lexicon",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None)), fields=("name",), name="one_corpus_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="corpus",
            constraint=models.CheckConstraint(condition=models.Q(("quorum__gte", 1)), name="gold_needs_a_judgement"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["corpus", "author", "-id"], name="change_latest"),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.UniqueConstraint(fields=("author", "request"), name="one_change_a_request"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("corpus", "user"), name="one_role_a_member"),
        ),
        migrations.AddIndex(
            model_name="sentencerow",
            index=models.Index(
                fields=[
                    "corpus",
                    "document",
                    "position",
                    "retired",
                    "aside",
                    "split",
                    "complete",
                    "judges",
                    "quorum",
                    "words",
                    "gold_words",
                    "disputed",
                    "flagged",
                    "challenged",
                    "trusted",
                    "lot",
                    "place",
                    "stamp",
                ],
                name="sentence_counts",
            ),
        ),
        migrations.AddIndex(
            model_name="sentencerow",
            index=models.Index(fields=["document", "position"], name="sentence_order"),
        ),
        migrations.AddIndex(
            model_name="sentencerow",
            index=models.Index(fields=["corpus", "id"], name="sentence_ids"),
        ),
        migrations.AddIndex(
            model_name="sentencerow",
            index=models.Index(fields=["corpus", "complete", "-doubt"], name="sentence_doubt"),
        ),
        migrations.AddIndex(
            model_name="sentencerow",
            index=models.Index(fields=["corpus", "split", "complete", "lot"], name="sentence_sample"),
        ),
        migrations.AddConstraint(
            model_name="judgement",
            constraint=models.UniqueConstraint(fields=("sentence", "author"), name="one_judgement_a_person"),
        ),
        migrations.AddIndex(
            model_name="synsetrow",
            index=models.Index(fields=["lexicon", "definition", "key"], name="synset_definitions"),
        ),
    ]
