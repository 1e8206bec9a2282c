"""The form of a corpus's Project page."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from annotate.language_scope import list_model_scopes
from models.alignment.names import ENCODER_ALIGNER, STATISTICAL_ALIGNER
from models.common.optional_dependencies import has_neural_extra
from models.services.projection.layers import DEFAULT_REVIEWED_LAYERS, list_projected_layers
lazy from models.services.alignment import describe_aligner_download
lazy from models.services.translation import backends

# The values of the `translator` field that are not engines, and the field that each one requires.
FILE_CHOICE = "file"
MODEL_CHOICE = "model"
REQUIRED_FIELDS_BY_CHOICE = {FILE_CHOICE: "translations", MODEL_CHOICE: "model"}


def list_layer_choices() -> list[tuple[str, str]]:
    return [(spec.name, spec.get_label()) for spec in list_projected_layers()]


class ProjectionForm(forms.Form):
    """The options of a projection. It offers only the translators that `user` may use."""

    language = forms.CharField(
        label=_("Language"),
        help_text=_("A code, such as fr, bn or oc."),
        max_length=35,
        widget=forms.TextInput({"list": "languages", "autofocus": True}),
    )
    name = forms.CharField(
        label=_("Name of the new corpus"),
        help_text=_("Name an earlier projection to continue it."),
        max_length=100,
        widget=forms.TextInput({"dir": "auto"}),
    )
    translator = forms.ChoiceField(label=_("Translator"), widget=forms.RadioSelect, initial="auto")
    model = forms.CharField(
        label=_("Model"),
        help_text=_("Its name on Hugging Face, such as google-t5/t5-small, or its directory on the server."),
        required=False,
        max_length=300,
    )
    translations = forms.FileField(
        label=_("Translations"),
        help_text=_("One line for each sentence: plain text, or Moses's “text ||| 0-0 1-2”."),
        required=False,
    )
    documents = forms.IntegerField(
        label=_("Documents"),
        help_text=_("Only this many, from the first. Leave it empty for all."),
        min_value=1,
        required=False,
    )
    aligner = forms.ChoiceField(
        label=_("Aligner"),
        choices=[(ENCODER_ALIGNER, _("Encoder: more accurate")), (STATISTICAL_ALIGNER, _("Statistical: quicker"))],
        required=False,
    )
    layers = forms.MultipleChoiceField(
        label=_("What reviewers validate"),
        choices=list_layer_choices,
        initial=list(DEFAULT_REVIEWED_LAYERS),
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        permitted_languages = [scope.language for scope in list_model_scopes(user) if not scope.sample]
        choices = [(backends.AUTO, _("The best one for the language")), *backends.list_engines(permitted_languages)]
        if user.is_superuser and has_neural_extra():
            choices.append((MODEL_CHOICE, _("Another model")))
        else:
            del self.fields["model"]
        choices.append((FILE_CHOICE, _("My own translations")))
        cast(forms.ChoiceField, self.fields["translator"]).choices = choices
        self.fields["aligner"].help_text = describe_aligner_download(ENCODER_ALIGNER)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        # A file or a model name overrides the default choice, which the user may have forgotten to change.
        if values.get("translator") == backends.AUTO:
            if values.get("translations"):
                values["translator"] = FILE_CHOICE
            elif values.get("model"):
                values["translator"] = MODEL_CHOICE
        required_field = REQUIRED_FIELDS_BY_CHOICE.get(values.get("translator", ""))
        if required_field and not values.get(required_field) and required_field not in self.errors:
            self.add_error(required_field, _("This is needed for the translator that you chose."))
        return values

    def get_engine(self) -> str:
        """Return the chosen engine or model name, or "" if the user chose a file of translations."""
        choice = self.cleaned_data["translator"]
        if choice == FILE_CHOICE:
            return ""
        return self.cleaned_data["model"] if choice == MODEL_CHOICE else choice

    def get_translations_file(self) -> UploadedFile | None:
        """Return the uploaded translations, unless the user chose an engine."""
        return self.cleaned_data["translations"] if self.cleaned_data["translator"] == FILE_CHOICE else None
