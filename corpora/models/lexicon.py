"""WordNet and the other lexicons, which all corpora share."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from corpora.formats.wordnet import Synset
from corpora.models.fields import StructField


class LexiconKind(models.TextChoices):
    """What the entries of a lexicon map from and to. The values are stored."""

    # English lemmas to synsets. Only this kind has synsets of its own.
    WORDNET = "wordnet", _("WordNet")
    # Another language's lemmas to synsets.
    OMW = "omw", _("Lemmas linked to WordNet")
    # BabelNet ids to synsets.
    BABELNET = "babelnet", _("BabelNet table")
    # Forms to tags.
    TAGS = "lexicon", _("Tag lexicon")
    # Forms to the words of a related language.
    PAIRS = "word-pairs", _("Word pairs")


class Lexicon(models.Model):
    """One imported lexicon. It does not change after its import."""

    kind = models.CharField(max_length=10, choices=LexiconKind)
    name = models.TextField()
    language = models.CharField(max_length=35, blank=True)
    licence = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    # The number of its entries.
    size = models.IntegerField(default=0)
    # Whether it is part of the built-in sample.
    sample = models.BooleanField(default=False)
    # A digest of its content, which detects a second import.
    digest = models.CharField(max_length=64)
    # As in `DocumentRow`: it is invisible until `is_published`, and `staging_id` identifies the import that writes it.
    is_published = models.BooleanField(default=False)
    staging_id = models.CharField(max_length=40, blank=True)

    def __str__(self) -> str:
        return self.name


class SynsetRow(models.Model):
    """One synset of a WordNet."""

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="synsets", db_index=False)
    # The synset id, such as "02084071-n".
    key = models.CharField(max_length=10, db_index=True)
    # Without case and accents, for search.
    definition = models.TextField()
    synset = StructField(Synset)

    class Meta:
        # A search of the definitions reads only this index, which is a quarter of the table's size.
        indexes = [models.Index(fields=["lexicon", "definition", "key"], name="synset_definitions")]


class EntryRow(models.Model):
    """One entry of a lexicon, which maps `word` to `value` as its `LexiconKind` describes."""

    lexicon = models.ForeignKey(Lexicon, models.CASCADE, related_name="entries")
    # The lookup key: `word` without case and accents, and with spaces for underscores.
    normalized_form = models.TextField(db_index=True)
    word = models.TextField()
    value = models.TextField(db_index=True)
    # WordNet's sense key, or a tag lexicon's lemma.
    key_or_lemma = models.TextField(blank=True)
    # WordNet's sense number, and the frequency of the sense in SemCor.
    sense_number = models.SmallIntegerField(default=0)
    count = models.IntegerField(default=0)
    # A tag lexicon's morphological features, as in CoNLL-U's FEATS.
    features = models.TextField(blank=True, db_default="", default="")
