"""The form of a language's tokenizer rules."""

from typing import TYPE_CHECKING

import msgspec
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from msgspec.structs import replace

from corpora.core.normalization import normalize_text
from corpora.core.tokenizer_rules import RULE_FLAGS, RULE_LISTS, RuleChanges, TokenizerRules, compare_rules
from corpora.core.tokenizer_rules.validation import validate_entries
from corpora.exceptions import UserError

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# By field of `TokenizerRules`, in the order of the page: the label and the help text.
_LIST_TEXTS: dict[str, tuple[StrOrPromise, StrOrPromise]] = {
    "contractions": (_("Contractions"), _("del=de+lo makes “del” a multiword of “de” and “lo”.")),
    "proclitics": (_("Clitics before a word"), _("l' splits “l'aiga” into “l'” and “aiga”.")),
    "enclitics": (_("Clitics after a word"), _("-me splits “dona-me” into “dona” and “-me”.")),
    "infixes": (_("Links between two words"), _("-n- splits “wie-n-er” into three words.")),
    "whole_words": (_("Words that stay whole"), _("They are never split, whatever the other rules say.")),
    "split_words": (_("Words that are split"), _("dins+lo splits “dinslo”, and changes no letter.")),
    "abbreviations": (_("Abbreviations"), _("They keep their full stop, which is not typed here.")),
    "joined_sequences": (_("Marks inside a word"), _("n.h keeps “in.hèrn” whole.")),
    "terminators": (_("Other marks that end a sentence"), ""),
}
_FLAG_LABELS = {
    "has_edge_apostrophes": _("An apostrophe at the start or the end of a word belongs to it"),
    "has_dotted_ordinals": _("A full stop after a small number makes it an ordinal"),
}
# The width of the lists' text areas, roughly, in characters.
_LINE_LENGTH = 75


class TokenizerRulesForm(forms.Form):
    """It is posted with the rules that it displayed, so that only what the user changed is saved."""

    displayed_rules = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, rules: TokenizerRules, *, can_edit: bool = True) -> None:
        super().__init__(data, initial={"displayed_rules": msgspec.json.encode(rules).decode()})
        for name, (label, help_text) in _LIST_TEXTS.items():
            text = " ".join(getattr(rules, name))
            attributes = {"rows": len(text) // _LINE_LENGTH + 1, "dir": "auto", "spellcheck": "false"}
            self.fields[name] = forms.CharField(
                label=label, help_text=help_text, initial=text, required=False, widget=forms.Textarea(attributes)
            )
        for name, label in _FLAG_LABELS.items():
            self.fields[name] = forms.BooleanField(label=label, initial=getattr(rules, name), required=False)
        for field in self.fields.values():
            field.disabled = not can_edit

    def clean_displayed_rules(self) -> TokenizerRules:
        try:
            return msgspec.json.decode(self.cleaned_data["displayed_rules"], type=TokenizerRules)
        except msgspec.MsgspecError as error:
            raise forms.ValidationError(_("The request is malformed: %(cause)s") % {"cause": error}) from error

    def clean(self) -> None:
        for name in RULE_LISTS:
            self.cleaned_data[name] = tuple(normalize_text(self.cleaned_data.get(name, "")).split())
            try:
                validate_entries(name, self.cleaned_data[name])
            except UserError as error:
                self.add_error(name, str(error))

    def get_changes(self) -> RuleChanges:
        displayed_rules = self.cleaned_data["displayed_rules"]
        values = {name: self.cleaned_data[name] for name in (*RULE_LISTS, *RULE_FLAGS)}
        return compare_rules(displayed_rules, replace(displayed_rules, **values))
