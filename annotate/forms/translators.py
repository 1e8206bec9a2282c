"""The form of the Translators page."""

from django import forms
from django.utils.translation import gettext_lazy as _

from models.services.translation.component import DEFAULT_SOURCE_LANGUAGE


class TranslatorForm(forms.Form):
    """The languages of a new translator. The template adds the file inputs, which accept several files each."""

    source_language = forms.CharField(label=_("From the language"), max_length=35, initial=DEFAULT_SOURCE_LANGUAGE)
    language = forms.CharField(
        label=_("Into the language"), help_text=_("A code, such as fr, bn or oc."), max_length=35
    )
