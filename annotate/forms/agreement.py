"""The query string of the list of disagreements."""

from django import forms

# It keeps `skip` within the range that `islice` accepts.
MAX_OFFSET = 10**9


class DisagreementFilterForm(forms.Form):
    """`first` and `second` are the ids of the users to compare, and `skip` is the offset of the page."""

    first = forms.IntegerField(required=False)
    second = forms.IntegerField(required=False)
    skip = forms.IntegerField(required=False, min_value=0, max_value=MAX_OFFSET)
