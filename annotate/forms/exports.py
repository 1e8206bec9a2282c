"""The form of a corpus's Export page."""

from typing import cast

from django import forms
from django.http import QueryDict
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotate.choices import SPLIT_LABELS
from corpora.core.layers import LAYERS
from corpora.core.metadata import STANDARD_KEY_LABELS, get_metadata_label
from corpora.core.visibility import Viewer
from corpora.exports.exporter import ExportSelection
from corpora.exports.releases import RELEASE_FORMAT
from corpora.formats import FORMATS
from corpora.lexicons.queries import get_active_lexicons
from corpora.models import Corpus, Role
from corpora.models.lexicon import LexiconKind

DEFAULT_FORMAT = "conllu"
STATUS_CHOICES = [
    ("gold", _("Gold only")),
    ("all", _("All, with suggestions marked")),
    ("unfinished", _("Those not yet gold")),
    ("disputed", _("Disputed")),
    ("flagged", _("Flagged")),
]


class ExportForm(forms.Form):
    """Selects a format and sentences. The choices depend on the corpus's documents and on the viewer's role."""

    format = forms.ChoiceField(label=_("Format"), initial=DEFAULT_FORMAT, required=False)
    status = forms.ChoiceField(label=_("Sentences"), choices=STATUS_CHOICES, required=False)
    split = forms.ChoiceField(label=_("Split"), choices=[("", _("All")), *SPLIT_LABELS.items()], required=False)

    def __init__(self, corpus: Corpus, viewer: Viewer, data: QueryDict | None = None) -> None:
        super().__init__(data)
        cast(forms.ChoiceField, self.fields["format"]).choices = _list_format_choices(viewer)
        documents = list(corpus.documents.filter(is_published=True).order_by("pk").values_list("name", "metadata"))
        # The metadata key that each filter field stands for, by field name.
        self._metadata_keys: dict[str, str] = {}
        self._add_metadata_fields([metadata for _name, metadata in documents])
        self.fields["document"] = forms.MultipleChoiceField(
            label=_("Documents"),
            help_text=_("All of them, if none is chosen."),
            choices=[(name, name) for name, _metadata in documents],
            required=False,
        )
        if len(corpus.layers) > 1:
            self.fields["layers"] = forms.MultipleChoiceField(
                label=_("Layers"),
                help_text=_("All of them, if none is chosen. A gold sentence needs to be gold only in these."),
                choices=[(layer, LAYERS[layer].get_label()) for layer in corpus.layers],
                widget=forms.CheckboxSelectMultiple,
                required=False,
            )
        if "sense" in corpus.layers and get_active_lexicons(LexiconKind.BABELNET):
            self.fields["babelnet"] = forms.BooleanField(label=_("Name senses by BabelNet ids"), required=False)

    def _add_metadata_fields(self, document_metadata: list[dict[str, str]]) -> None:
        """Add a filter for each standard key in `document_metadata`, and for each other key with several values."""
        for key in dict.fromkeys(key for metadata in document_metadata for key in metadata):
            values = sorted({metadata[key] for metadata in document_metadata if key in metadata})
            if key in STANDARD_KEY_LABELS:
                field_name = key
            elif len(values) > 1:
                # The index distinguishes keys that have the same slug.
                field_name = f"where-{slugify(key)}-{len(self._metadata_keys)}"
            else:
                continue
            choices = [("", gettext("All")), *((value, value) for value in values)]
            self.fields[field_name] = forms.ChoiceField(label=get_metadata_label(key), choices=choices, required=False)
            self._metadata_keys[field_name] = key

    def get_format(self) -> str:
        return self.cleaned_data["format"] or DEFAULT_FORMAT

    def get_selection(self) -> ExportSelection:
        data = self.cleaned_data
        return ExportSelection(
            status=data["status"] or "gold",
            documents=data["document"],
            metadata={key: data[field_name] for field_name, key in self._metadata_keys.items() if data[field_name]},
            split=data["split"],
            layers=data.get("layers", []),
            babelnet=bool(data.get("babelnet")),
        )


def _list_format_choices(viewer: Viewer) -> list[tuple[str, str]]:
    """Return (name, label) for each format that `viewer` can export, with `DEFAULT_FORMAT` first."""
    choices = [(name, format.label) for name, format in FORMATS.items() if format.is_writable]
    if Role.CURATOR.is_held_by(viewer):
        choices.append((RELEASE_FORMAT, gettext("Gold release (zip)")))
    return sorted(choices, key=lambda choice: choice[0] != DEFAULT_FORMAT)
