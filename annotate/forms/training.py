"""The forms of the training page: one for each component, and the retraining policy."""

from typing import cast

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotate.language_scope import ModelScope
from corpora.core import languages
from corpora.models import Corpus
from corpora.models.corpus import CorpusQuerySet
from models.models import ENCODER_RECIPE, LIGHT_RECIPE
from models.services.components import AnyComponent
from models.services.downloads import describe_download
from models.services.pos.component import TAGGER, TaggerOptions
from models.services.wsd.component import SENSE_CLASSIFIER

# In the order of the menu. A recipe that is not listed follows them, under its own name.
RECIPE_LABELS = {
    "encoder": _("encoder: the most accurate"),
    "light": _("light: trains in seconds, offline"),
    "maxent": _("maxent: the paper's"),
    "naive-bayes": _("naive-bayes: the paper's"),
    "external": _("external: another program"),
}
MAX_RETRAINING_INTERVAL = 1_000_000


def _is_recipe_available(recipe: str) -> bool:
    if recipe == "external":
        return bool(settings.EXTERNAL_TAGGERS)
    return True


class TrainingForm(forms.Form):
    """The recipe of `component`, and a checkbox for each of its `option_specs` that has a label.

    The initial values are those of the active version, so that retraining repeats them by default.
    """

    # The template that the training page includes for this form.
    page_template = "models/training_form.html"
    # The HTML id of the component's section, and the prefix of its fields' ids. It defaults to the component's name.
    html_id = ""

    recipe = forms.ChoiceField(label=_("Recipe"), required=False)

    def __init__(self, component: AnyComponent, scope: ModelScope, data: QueryDict | None = None) -> None:
        self.html_id = self.html_id or component.name
        super().__init__(data, auto_id=f"{self.html_id}_%s")
        self.component = component
        self.active_version = component.get_active_version(scope.language, scope.sample)
        if self.active_version:
            self.initial_options = component.get_version_options(self.active_version)
            self.initial["recipe"] = self.active_version.recipe
        else:
            self.initial_options = component.options_class()
            self.initial["recipe"] = component.get_default_recipe(scope.sample)

        recipes = [recipe for recipe in RECIPE_LABELS if recipe in component.recipes]
        recipes += [recipe for recipe in component.recipes if recipe not in RECIPE_LABELS]
        cast(forms.ChoiceField, self.fields["recipe"]).choices = [
            (recipe, RECIPE_LABELS.get(recipe, recipe)) for recipe in recipes if _is_recipe_available(recipe)
        ]
        for spec in component.option_specs:
            if spec.label:
                self.fields[spec.name] = forms.BooleanField(label=str(spec.label), required=False)
                self.initial[spec.name] = getattr(self.initial_options, spec.name)

    def describe_encoder(self) -> str:
        """Return what choosing the encoder involves: a light version first, and the size of any download."""
        if ENCODER_RECIPE not in self.component.recipes:
            return ""
        sentences = [describe_download(self.component.list_encoders())]
        if self.active_version is None or self.active_version.recipe == LIGHT_RECIPE:
            sentences.insert(0, str(_("With the encoder, a light version serves until the encoder version is ready.")))
        return " ".join(filter(None, sentences))

    def get_corpora(self) -> list[Corpus]:
        """Return the corpora that the valid form chooses. An empty list stands for the default ones."""
        return []

    def get_options(self) -> dict[str, object]:
        """Return the values of the valid form for the fields of the component's `options_class`."""
        return self.cleaned_data


class CorpusChoiceField(forms.ModelMultipleChoiceField):
    """Checkboxes for corpora of several languages."""

    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, corpus: Corpus) -> str:
        return f"{corpus.name} ({corpus.language})"


class TaggerForm(TrainingForm):
    """Adds the choice of corpora, which may be in related languages, and the transfer methods."""

    page_template = "models/tagger_form.html"
    html_id = "tagger"

    corpora = CorpusChoiceField(
        Corpus.objects.none(),
        label=_("Learn from"),
        error_messages={"required": _("Tick at least one corpus to learn from.")},
        help_text=_("A corpus in another language serves as a close language. Test sentences are never trained on."),
    )
    skip_word_list = forms.BooleanField(label=_("Do without the word list"), required=False)
    self_train = forms.BooleanField(
        label=_("Self-train"),
        required=False,
        help_text=_("For the paper's recipes: tag the raw text by transfer, and train on that. The others always do."),
    )
    external = forms.ChoiceField(label=_("External tagger"), required=False)

    def __init__(self, component: AnyComponent, scope: ModelScope, data: QueryDict | None = None) -> None:
        super().__init__(component, scope, data)
        corpora = Corpus.objects.published().filter(sample=scope.sample, use_for_training=True)
        default_languages = [scope.language, *languages.get_related_languages(scope.language)]
        self.default_corpora = set(corpora.filter(language__in=default_languages))
        cast(CorpusChoiceField, self.fields["corpora"]).queryset = corpora.order_by("language", "name")

        options: TaggerOptions = self.initial_options
        self.initial["corpora"] = self._get_initial_corpora(options, corpora)
        self.initial["skip_word_list"] = not options.transpose
        self.initial["self_train"] = options.self_train
        self.initial["external"] = options.external
        if settings.EXTERNAL_TAGGERS:
            choices = [("", "—"), *((name, name) for name in settings.EXTERNAL_TAGGERS)]
            cast(forms.ChoiceField, self.fields["external"]).choices = choices
        else:
            del self.fields["external"]

    def _get_initial_corpora(self, options: TaggerOptions, corpora: CorpusQuerySet) -> set[Corpus]:
        """Return those of `corpora` that were ticked for the active version, or else the default ones."""
        if self.active_version is None or options.close != []:
            return self.default_corpora
        return set(corpora.filter(pk__in=self.active_version.options.get("corpora", []))) or self.default_corpora

    def get_corpora(self) -> list[Corpus]:
        # The default choice is not stored as a list, so that automatic retraining includes corpora that come later.
        corpora = list(self.cleaned_data["corpora"])
        return [] if set(corpora) == self.default_corpora else corpora

    def get_options(self) -> dict[str, object]:
        return {
            "recipe": self.cleaned_data["recipe"],
            "transpose": not self.cleaned_data["skip_word_list"],
            "self_train": self.cleaned_data["self_train"],
            "external": self.cleaned_data.get("external", ""),
            # No related languages are added to an explicit choice of corpora.
            "close": [] if self.get_corpora() else None,
        }


class SenseForm(TrainingForm):
    """Adds the choice of learning from English gold, in any other language."""

    def __init__(self, component: AnyComponent, scope: ModelScope, data: QueryDict | None = None) -> None:
        super().__init__(component, scope, data)
        if languages.get_primary_subtag(scope.language) != "en":
            label = _("Also learn from English gold, which needs no translation")
            self.fields["from_english"] = forms.BooleanField(label=label, required=False)
            self.initial["from_english"] = self.initial_options.learns_from_english

    def get_options(self) -> dict[str, object]:
        return {
            "recipe": self.cleaned_data["recipe"],
            "gold_only": self.cleaned_data["gold_only"],
            "close": ["en"] if self.cleaned_data.get("from_english") else None,
        }


# By component name, the forms that have more fields than `TrainingForm` can derive.
CUSTOM_FORM_CLASSES: dict[str, type[TrainingForm]] = {TAGGER.name: TaggerForm, SENSE_CLASSIFIER.name: SenseForm}


def build_training_form(component: AnyComponent, scope: ModelScope, data: QueryDict | None = None) -> TrainingForm:
    form_class = CUSTOM_FORM_CLASSES.get(component.name, TrainingForm)
    return form_class(component, scope, data)


class RetrainingPolicyForm(forms.Form):
    """The number of validated sentences between automatic retrainings. Empty or zero disables them."""

    every = forms.IntegerField(
        label=_("Retrain automatically after this many validated sentences"),
        min_value=0,
        max_value=MAX_RETRAINING_INTERVAL,
        required=False,
    )
