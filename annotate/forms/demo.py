"""The form of the Try it page."""

from typing import cast

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.language_scope import ModelScope, list_model_scopes
from models.services.components import list_pipeline
from models.services.inference import MAX_TEXT_LENGTH

# Appended to a language code in the value of a choice, for the models of the built-in sample.
SAMPLE_SUFFIX = " sample"


class DemoForm(forms.Form):
    """A text, and one of the languages that have an active model which `user` may run."""

    language = forms.ChoiceField(label=_("Language"))
    text = forms.CharField(
        label=_("Text"),
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 5, "dir": "auto", "autofocus": True}),
    )

    def __init__(self, user: User, data: QueryDict | None = None, initial_language: str | None = None) -> None:
        super().__init__(data, initial={"language": initial_language}, label_suffix="")
        kinds = {component.name for component in list_pipeline()}
        self.scopes_by_choice: dict[str, ModelScope] = {}
        choices = []
        for scope in list_model_scopes(user):
            if kinds.isdisjoint(scope.get_active_versions()):
                continue
            value = scope.language
            label = scope.language_name
            if scope.sample:
                value += SAMPLE_SUFFIX
                label = _("%(language)s (sample)") % {"language": label}
            self.scopes_by_choice[value] = scope
            choices.append((value, label))
        cast(forms.ChoiceField, self.fields["language"]).choices = choices

    def get_scope(self) -> ModelScope:
        """Return the scope that the valid form chooses."""
        return self.scopes_by_choice[self.cleaned_data["language"]]
