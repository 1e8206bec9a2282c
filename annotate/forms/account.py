"""The forms of the account page."""

from django import forms
from django.utils.translation import gettext_lazy as _


class TokenForm(forms.Form):
    """The name of a new API token."""

    name = forms.CharField(label=_("What the token is for"), max_length=100)
