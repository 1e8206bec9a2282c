"""The forms of a corpus's settings page: the settings themselves, and a formset with one row for each tag."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.language_scope import ModelScope, check_corpus_language
from annotate.review.shortcuts import assign_tag_shortcuts, list_tag_keys
from corpora.core import features, languages
from corpora.core.layers import LAYERS
from corpora.core.normalization import normalize_text
from corpora.core.tagsets import UPOS, Tag
from corpora.exceptions import UserError
from corpora.models import Corpus, Judgement

# How many empty rows the tag table has, for adding tags.
EMPTY_TAG_ROW_COUNT = 3


def list_layer_choices() -> list[tuple[str, str]]:
    """Return the name and the translated label of each registered layer that can be put under review."""
    return [(spec.name, spec.get_label()) for spec in LAYERS.values() if spec.is_reviewable]


def list_key_choices() -> list[tuple[str, str]]:
    """Return the keys that can be the shortcut of a tag. They depend on the shortcuts of the registered layers."""
    return [(key, key) for key in ("", *list_tag_keys())]


class SettingsForm(forms.ModelForm):
    """The settings of a corpus, other than its tagset. `user` is the manager who edits them."""

    layers = forms.MultipleChoiceField(
        label=_("Layers under review"),
        help_text=_("Enter validates these. A sentence is gold once they all are."),
        choices=list_layer_choices,
        widget=forms.CheckboxSelectMultiple,
    )

    feature_inventory = forms.CharField(
        label=_("Feature inventory"),
        help_text=_("A feature and its values on each line. Reviewers can enter no others. Empty it to restore UD's."),
        max_length=features.MAX_INVENTORY_LENGTH,
        required=False,
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
    )
    add_imported_features = forms.BooleanField(label=_("Add the features of the imported files"), required=False)

    field_order = [
        "name",
        "language",
        "layers",
        "tag_column",
        "gloss_language",
        "feature_inventory",
        "add_imported_features",
    ]

    class Meta:
        model = Corpus
        fields = [
            "name",
            "language",
            "layers",
            "tag_column",
            "gloss_language",
            "feature_inventory",
            "keeps_contractions",
            "use_for_training",
            "guidelines",
            "licence",
            "credit",
        ]
        labels = {
            "name": _("Name"),
            "language": _("Language"),
            "tag_column": _("Column of tags"),
            "gloss_language": _("Language of the glosses"),
            "keeps_contractions": _("Keep contractions whole"),
            "use_for_training": _("Models learn from this corpus"),
            "guidelines": _("Guidelines"),
            "licence": _("Licence"),
            "credit": _("Credit"),
        }
        help_texts = {
            "language": _("A code such as oc, gsw or pcd."),
            "tag_column": _("With XPOS, the tags below are reviewed, and each sets UPOS. Fixed once a word is judged."),
            "keeps_contractions": _("Text that is added later keeps “del” as one word, instead of “de” and “lo”."),
            "use_for_training": _("A language's models serve the members of every corpus in that language."),
            "guidelines": _("Reviewers see them with the ? key."),
        }
        widgets = {"guidelines": forms.Textarea({"rows": 6, "dir": "auto"}), "credit": forms.Textarea({"rows": 2})}

    def __init__(self, data: QueryDict | None, instance: Corpus, user: User) -> None:
        super().__init__(data, instance=instance)
        self.user = user
        self.initial["feature_inventory"] = features.format_inventory(instance.get_feature_inventory())
        default_gloss_language = languages.get_default_gloss_language(instance.language)
        self.fields["gloss_language"].widget.attrs["placeholder"] = default_gloss_language
        # Stored judgements do not record their column, so switching it would change what they mean.
        self.fields["tag_column"].disabled = Judgement.objects.filter(sentence__corpus=instance).exists()

    def clean_language(self) -> str:
        try:
            language = languages.normalize_language_code(self.cleaned_data["language"])
            if language != self.instance.language:
                check_corpus_language(self.user, ModelScope(language, self.instance.sample))
        except UserError as error:
            raise forms.ValidationError(str(error)) from error
        return language

    def clean_gloss_language(self) -> str:
        code = self.cleaned_data["gloss_language"]
        try:
            return languages.normalize_language_code(code) if code else ""
        except UserError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_feature_inventory(self) -> dict[str, list[str]]:
        """Return {} for UD's inventory, so that the corpus follows later additions to it."""
        lines = map(normalize_text, self.cleaned_data["feature_inventory"].split("\n"))
        try:
            inventory = features.parse_inventory("\n".join(lines))
        except UserError as error:
            raise forms.ValidationError(str(error)) from error
        is_default = features.format_inventory(inventory) == features.format_inventory(features.UD_INVENTORY)
        return {} if is_default else inventory

    def clean_name(self) -> str:
        name = normalize_text(self.cleaned_data["name"])
        if Corpus.objects.filter(name=name, deleted_at=None).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("Another corpus is named “%(name)s”. Choose another name.") % {"name": name})
        return name


class TagForm(forms.Form):
    """One row of the tag table, with the fields of `Tag`. A row without a name is ignored."""

    name = forms.RegexField(r"^\S+$", label=_("Tag"), max_length=50, required=False)
    upos = forms.ChoiceField(label="UPOS", choices=[(tag, tag) for tag in ("", *UPOS)], required=False)
    key = forms.ChoiceField(label=_("Key"), choices=list_key_choices, required=False)
    description = forms.CharField(label=_("Description"), max_length=500, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # The table has column headers instead of <label> elements.
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label


class BaseTagFormSet(forms.BaseFormSet):
    """The tag table. No two tags may have the same name or the same shortcut key."""

    def get_tags(self) -> list[Tag]:
        tags = []
        for form in self.forms:
            values = {name: normalize_text(text) for name, text in form.cleaned_data.items()}
            if values.get("name"):
                tags.append(Tag(**values))
        return tags

    def clean(self) -> None:
        if any(self.errors):
            return
        tags = self.get_tags()
        if name := _find_duplicate([tag.name for tag in tags]):
            message = _("The name “%(name)s” is given to two tags. Rename or remove one of them.")
            raise forms.ValidationError(message % {"name": name})
        if key := _find_duplicate([tag.key for tag in tags if tag.key]):
            message = _("The key “%(key)s” is given to two tags. Choose another key for one of them.")
            raise forms.ValidationError(message % {"key": key})


def _find_duplicate(values: list[str]) -> str | None:
    return next((value for value in values if values.count(value) > 1), None)


def build_tag_formset(data: QueryDict | None, corpus: Corpus) -> BaseTagFormSet:
    """Return the tag table of `corpus`, bound to `data` unless that is None."""
    # Only the corpus's own descriptions are filled in. Saving the default description of a universal tag would fix
    # its language, whereas the default is translated for each user.
    descriptions = {tag.name: tag.description for tag in corpus.tagset}
    initial = [
        {"name": tag.name, "upos": tag.upos, "key": tag.key, "description": descriptions.get(tag.name)}
        for tag in assign_tag_shortcuts(corpus)
    ]
    formset_class = forms.formset_factory(TagForm, BaseTagFormSet, extra=EMPTY_TAG_ROW_COUNT)
    return cast(BaseTagFormSet, formset_class(data, initial=initial))
