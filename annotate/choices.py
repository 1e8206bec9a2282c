"""The translated labels of dataset splits and spreadsheet column roles, for the choices of form fields."""

from django.utils.translation import pgettext_lazy

SPLIT_LABELS = {
    "train": pgettext_lazy("split", "train"),
    "dev": pgettext_lazy("split", "dev"),
    "test": pgettext_lazy("split", "test"),
}
# In English, a label is the name that `orpail import --columns` takes.
COLUMN_ROLE_LABELS = {
    "document": pgettext_lazy("column role", "document"),
    "sentence": pgettext_lazy("column role", "sentence"),
    "number": pgettext_lazy("column role", "number"),
    "form": pgettext_lazy("column role", "form"),
    "lemma": pgettext_lazy("column role", "lemma"),
    "tag": pgettext_lazy("column role", "tag"),
    "upos": "upos",
    "xpos": "xpos",
    "gloss": pgettext_lazy("column role", "gloss"),
    "sense": pgettext_lazy("column role", "sense"),
    "suggested": pgettext_lazy("column role", "suggested"),
    "feats": pgettext_lazy("column role", "feats"),
    "head": pgettext_lazy("column role", "head"),
    "deprel": pgettext_lazy("column role", "deprel"),
    "deps": pgettext_lazy("column role", "deps"),
    "misc": "misc",
    "orpail": "orpail",
    "conllu": "conllu",
    "text": pgettext_lazy("column role", "text"),
    "source": pgettext_lazy("column role", "source"),
    "other": pgettext_lazy("column role", "other"),
}
