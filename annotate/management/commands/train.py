"""`orpail train`, which trains any registered component. Each component declares its own flags."""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from msgspec.structs import replace

from annotate.data_directory import has_running_worker
from annotate.management import base
from annotate.management.corpus_lookup import get_corpus_by_name
from annotate.models import Job
from annotate.tasks.encoding import start_encoding
from annotate.tasks.training import start_encoder_training
from corpora.core import languages
from corpora.exceptions import UserError
from models.models import ENCODER_RECIPE, LIGHT_RECIPE, ModelVersion
from models.services.companions import train_with_companions
from models.services.components import COMPONENTS, AnyComponent, OptionSpec, TrainingOptions, list_pipeline
from models.services.downloads import describe_download
from models.services.encoding import encode_language
from models.services.light_first import explain_failed_upgrade, needs_light_version

# The flags of every component in the pipeline. The other components are trained on files, and have no suggestions.
PIPELINE_FLAGS = ("--corpus", "--recipe", "--sample", "--no-refresh")
# Documented for every kind of model, so a component that has no such option ignores it instead of rejecting it.
TOLERATED_FLAGS = ("--from",)


class Command(base.Command):
    help = "Train one of a language's models, such as its tagger, as a new version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        recipes = dict.fromkeys(recipe for component in list_pipeline() for recipe in component.recipes)
        parser.add_argument("kind", choices=list(COMPONENTS))
        parser.add_argument("--lang", required=True, metavar="CODE")
        parser.add_argument(
            "--corpus",
            nargs="+",
            action="extend",
            metavar="NAME",
            help="default: all of the language's corpora that allow training",
        )
        parser.add_argument(
            "--recipe", default="", metavar="NAME", help=f"{', '.join(recipes)} (default: light, then encoder)"
        )
        parser.add_argument("--no-refresh", action="store_true", help="leave the corpora's suggestions as they are")
        parser.add_argument(
            "--promote-untested",
            action="store_true",
            help="with too few test items, activate it even with another recipe, other options or less data",
        )
        parser.add_argument("--sample", action="store_true", help="train the built-in sample's own model")
        _add_component_arguments(parser)

    def handle(self, *args: Any, kind: str, **arguments: Any) -> None:
        component = COMPONENTS[kind]
        _check_flags(component, arguments)
        corpora = [get_corpus_by_name(name) for name in arguments["corpus"] or ()]
        language = languages.normalize_language_code(arguments["lang"])
        options = _parse_options(component, arguments)
        sample = arguments["sample"] or any(corpus.sample for corpus in corpora)
        refresh = not arguments["no_refresh"]

        def train_version(recipe: str, promote_untested: bool, skip_companions: bool = False) -> ModelVersion:
            versions = train_with_companions(
                component,
                language,
                replace(options, recipe=recipe),
                sample=sample,
                corpora=corpora,
                promote_untested=promote_untested,
                refresh=refresh,
                skip_companions=skip_companions,
                progress=self.report_progress,
                write_notice=self.write_notice,
            )
            self.write_result("\n".join(version.summary for version in versions))
            if any(version.lacks_evidence for version in versions):
                self.write_notice("To activate it from the command line, train again with --promote-untested.")
            return versions[0]

        is_interim = not options.recipe and needs_light_version(component, language, options, sample)
        version = train_version(LIGHT_RECIPE if is_interim else options.recipe, arguments["promote_untested"])
        if is_interim and has_running_worker(settings.HOME):
            self.write_notice(f"The encoder version follows as a job. {describe_download(component.list_encoders())}")
            start_encoder_training(version, options, corpora, refresh=refresh)
        elif is_interim:
            self.write_notice("No worker is running, so the encoder version is trained here. Ctrl+C skips it.")
            try:
                with explain_failed_upgrade(component, language, sample):
                    train_version(ENCODER_RECIPE, promote_untested=version.is_active, skip_companions=True)
            except UserError as error:
                self.write_notice(str(error))
        if refresh and component.assigns:
            self._encode_corpora(language, sample)

    def _encode_corpora(self, language: str, sample: bool) -> None:
        """Queue the job that runs the language's encoders. If no worker would start it, do its work here."""
        job = start_encoding(language, sample)
        if job is None:
            return
        if has_running_worker(settings.HOME):
            self.write_notice("A job runs the encoder on the corpora.")
            return
        self.write_notice("The encoder now runs on the corpora. After Ctrl+C, `orpail serve` does the rest.")
        encode_language(language, sample, self.report_progress)
        Job.objects.queued().filter(pk=job.pk).delete()


def _group_specs_by_flag() -> dict[str, dict[str, OptionSpec]]:
    """Return the option specs by flag and then by component name. Components may share a flag of the same shape."""
    specs_by_flag: dict[str, dict[str, OptionSpec]] = defaultdict(dict)
    for component in COMPONENTS.values():
        for spec in component.option_specs:
            specs_by_flag[spec.flag][component.name] = spec
    return specs_by_flag


def _add_component_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("options of one kind of model")
    for flag, specs in _group_specs_by_flag().items():
        help_text = "; ".join(f"{kind}: {spec.help}" for kind, spec in specs.items())
        spec = next(iter(specs.values()))
        if not spec.metavar:
            group.add_argument(flag, action="store_true", help=help_text)
        elif spec.is_list:
            group.add_argument(flag, nargs="+", action="extend", metavar=spec.metavar, help=help_text)
        else:
            group.add_argument(flag, metavar=spec.metavar, help=help_text)


def _get_flag_value(arguments: Mapping[str, object], flag: str) -> object:
    """Return what argparse stored for `flag`, which is falsy if the flag was not given."""
    return arguments[flag.removeprefix("--").replace("-", "_")]


def _check_flags(component: AnyComponent, arguments: Mapping[str, object]) -> None:
    """Raise `UserError` if `arguments` has a flag that `component` does not take."""
    kinds_by_flag = {flag: list(specs) for flag, specs in _group_specs_by_flag().items()}
    for flag in PIPELINE_FLAGS:
        kinds_by_flag[flag] = [other.name for other in list_pipeline()]
    for flag, kinds in kinds_by_flag.items():
        if _get_flag_value(arguments, flag) and component.name not in kinds and flag not in TOLERATED_FLAGS:
            commands = " and ".join(f"`train {kind}`" for kind in kinds if not COMPONENTS[kind].trained_with)
            raise UserError(f"{flag} is for {commands}, not for `train {component.name}`.")


def _parse_options(component: AnyComponent, arguments: Mapping[str, object]) -> TrainingOptions:
    """Return the options of `component` that `arguments` set. The other fields keep their defaults."""
    defaults = component.options_class()
    fields = {"recipe": arguments["recipe"]}
    for spec in component.option_specs:
        value = _get_flag_value(arguments, spec.flag)
        if not value:
            continue
        if not spec.metavar:
            value = not getattr(defaults, spec.name)
        elif spec.parse:
            value = spec.parse(value)
        fields[spec.name] = value
    return component.options_class(**fields)
