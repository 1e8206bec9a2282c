"""The form of the import preview page."""

from typing import cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.choices import SPLIT_LABELS
from corpora.formats.encodings import ENCODINGS
from corpora.formats.tabular.headers import COLUMN_ROLES
from corpora.imports import detection
from corpora.imports.options import MAX_CORPUS_NAME_LENGTH, MAX_LICENCE_LENGTH, ImportOptions
from corpora.imports.preview import ImportPreview
from corpora.services.document_grouping import EXAMPLE_PATTERN

STATUS_CHOICES = [
    ("suggested", _("Suggestions, to be reviewed")),
    ("gold", _("Gold: people have checked them")),
    ("raw", _("Nothing: keep the text only")),
]
# Changing one of these fields changes how the files are read, so it refreshes the preview.
_REFRESH_ATTRIBUTES = {
    "hx-post": "",
    "hx-trigger": "change",
    "hx-target": "#preview",
    "hx-select": "#preview",
    "hx-swap": "outerHTML",
    "hx-sync": "closest form:replace",
}
# The fields that a button of the preview's readings can set.
_READING_FIELDS = ("format", "encoding", "language")


class ImportOptionsForm(forms.Form):
    """Each field is the `ImportOptions` field of the same name.

    The inputs for column roles and the tag map depend on the files, so the template renders them itself.
    """

    corpus = forms.CharField(
        label=_("Corpus"),
        help_text=_("A new name, or that of a corpus to add to."),
        max_length=MAX_CORPUS_NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"dir": "auto", "list": "corpora"}),
    )
    language = forms.CharField(
        label=_("Language"),
        help_text=_("A code such as oc, gsw, pcd or fr."),
        max_length=35,
        required=False,
        widget=forms.TextInput({"list": "languages"} | _REFRESH_ATTRIBUTES),
    )
    status = forms.ChoiceField(label=_("Import the annotations as"), choices=STATUS_CHOICES, widget=forms.RadioSelect)
    column = forms.ChoiceField(
        label=_("Tags under review"),
        choices=[("", _("Automatic")), ("upos", _("UPOS, the universal tags")), ("xpos", _("XPOS, the file's own"))],
        required=False,
    )
    format = forms.ChoiceField(
        label=_("Format"),
        choices=lambda: [("", _("Recognised from the content")), *detection.get_readable_formats().items()],
        required=False,
        widget=forms.Select(_REFRESH_ATTRIBUTES),
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        choices=[("", _("Recognised from the content")), *ENCODINGS.items()],
        required=False,
        widget=forms.Select(_REFRESH_ATTRIBUTES),
    )
    split = forms.ChoiceField(
        label=_("Split"),
        choices=[("", _("By UD file name, else by hash")), *SPLIT_LABELS.items()],
        required=False,
    )
    pattern = forms.CharField(
        label=_("Group documents by sent_id"),
        help_text=_("A name in braces becomes metadata, and * skips."),
        max_length=200,
        required=False,
        widget=forms.TextInput({"placeholder": EXAMPLE_PATTERN}),
    )
    existing = forms.ChoiceField(
        label=_("A changed document that the corpus already has"),
        choices=[
            ("", _("Replace it if the text is similar")),
            ("replace", _("Replace it (--existing replace)")),
            ("add", _("Keep both (--existing add)")),
        ],
        required=False,
    )
    keep_contractions = forms.BooleanField(
        label=_("Keep contractions whole"), required=False, widget=forms.CheckboxInput(_REFRESH_ATTRIBUTES)
    )
    licence = forms.CharField(label=_("Licence"), max_length=MAX_LICENCE_LENGTH, required=False)
    credit = forms.CharField(label=_("Credit"), max_length=1000, required=False)

    def get_options(self) -> ImportOptions:
        """Return the submitted options. The form must be valid."""
        data = cast(QueryDict, self.data)
        return ImportOptions(**self.cleaned_data, columns=_parse_column_roles(data), tag_map=_parse_tag_map(data))

    def apply_preview(self, preview: ImportPreview) -> None:
        """Show what `preview` has inferred from the files as the initial values and placeholders."""
        if not self.is_bound:
            # A name in this field says that the files are not word lists, so none is put there if they may be.
            may_have_word_list = preview.options.is_name_inferred and bool(preview.entries or preview.error)
            corpus_name = "" if may_have_word_list else preview.options.corpus
            self.initial = {"corpus": corpus_name, "language": preview.language, "status": "suggested"}
        self.fields["corpus"].widget.attrs["placeholder"] = preview.options.corpus
        # Only a corpus needs a language: a lexicon may declare its own.
        self.fields["language"].widget.attrs["required"] = bool(preview.statistics.document_count)
        self.fields["licence"].widget.attrs["placeholder"] = preview.manifest.licence
        self.fields["credit"].widget.attrs["placeholder"] = preview.manifest.credit


def apply_chosen_reading(data: QueryDict) -> QueryDict:
    """Return the submitted `data` with the option of the reading whose button was pressed, as "format=text"."""
    option, _separator, value = data.get("reading", "").partition("=")
    data = data.copy()
    if option in _READING_FIELDS:
        data[option] = value
    elif option == "columns":
        data.setlist("role", value.split(","))
        data["found_roles"] = ""
    return data


def _parse_column_roles(data: QueryDict) -> list[str] | None:
    """Return the submitted roles, or None if they are the detected ones, so that each file's own are detected."""
    roles = [role if role in COLUMN_ROLES else "" for role in data.getlist("role")]
    if ",".join(roles) == data.get("found_roles", ""):
        return None
    return roles


def _parse_tag_map(data: QueryDict) -> dict[str, str]:
    """Return the tags whose submitted UPOS is neither empty nor the default."""
    rows = zip(data.getlist("tag"), data.getlist("upos"), data.getlist("found_upos"), strict=False)
    return {tag: upos for tag, upos, default_upos in rows if upos not in ("", default_upos)}
