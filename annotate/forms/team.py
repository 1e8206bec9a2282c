"""The forms of a corpus's team page."""

from django import forms
from django.utils.translation import gettext_lazy as _

from corpora.models import Role


class InvitationForm(forms.Form):
    """The role that a new invitation grants, and a note that identifies it in the list."""

    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.ANNOTATOR)
    note = forms.CharField(label=_("Whom it is for"), max_length=100, required=False)


class MemberForm(forms.Form):
    """An existing user and their role, for adding a member or changing one's role."""

    username = forms.CharField(label=_("Username"), max_length=150)
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.ANNOTATOR)


class QuorumForm(forms.Form):
    """The fields of `Corpus` that `teams.set_quorum` updates."""

    quorum = forms.IntegerField(
        label=_("Judgements that must agree to make gold"),
        help_text=_("With more than one, annotators work blind, and curators settle their disagreements."),
        min_value=1,
        max_value=10,
    )
    quorum_percent = forms.IntegerField(
        label=_("On this percentage of the sentences"),
        help_text=_("A fixed random sample. One judgement is enough on the others."),
        min_value=1,
        max_value=100,
    )
    control_percent = forms.IntegerField(
        label=_("Percentage of sentences served without suggestions"),
        help_text=_("A control group for measuring anchoring bias. Its tags and senses start empty."),
        min_value=0,
        max_value=100,
    )
