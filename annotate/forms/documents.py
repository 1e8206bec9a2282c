"""The forms that edit a document and that regroup a corpus's sentences into documents."""

from django import forms
from django.utils.translation import gettext_lazy as _

from corpora.services.document_grouping import EXAMPLE_PATTERN


class DocumentForm(forms.Form):
    """A document's name, and its metadata as `key = value` lines."""

    name = forms.CharField(label=_("Name"), max_length=200, widget=forms.TextInput({"dir": "auto"}))
    metadata = forms.CharField(
        label=_("Metadata"),
        help_text=_("One to a line, such as: dialect = gascon"),
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 6, "dir": "auto"}),
    )


class PatternForm(forms.Form):
    """The text of a `SentenceIdPattern`."""

    pattern = forms.CharField(
        label=_("Pattern"),
        help_text=_("A name in braces becomes metadata, and * skips."),
        max_length=200,
        widget=forms.TextInput({"placeholder": EXAMPLE_PATTERN}),
    )
