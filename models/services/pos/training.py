"""Fitting a language's tagger on its stored corpora. `models.services.training` scores and saves the result."""

from collections.abc import Mapping

import msgspec
from django.conf import settings
from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.exceptions import UserError
from models.common.metrics import Score
from models.models import ModelVersion
from models.pos import BASELINE_RECIPES, TaggerConfig
from models.pos.encoder_features import DEFAULT_ENCODERS, compute_encoders_digest
from models.pos.tagger import Tagger
from models.pos.training import NoGoldError, fit_tagger
from models.services import versions
from models.services.components import TrainingRequest, TrainingResult
from models.services.dataset import make_no_gold_error
from models.services.pos.component import TAGGER, TaggerOptions
from models.services.pos.dataset import PosDataset
from models.services.pos.inference import create_runtime_context
from models.services.pos.word_lists import derive_language_gloss_pairs

# The number of recent versions that are searched for a transfer model to reuse.
MAX_REUSE_CANDIDATES = 20


def train_tagger_model(request: TrainingRequest[TaggerOptions]) -> TrainingResult[Tagger]:
    """Fit a tagger. Pretraining is skipped if a recent version has a transfer model from the same resources."""
    options = request.options
    config = resolve_tagger_config(options, request.sample)
    if options.derive_gloss_pairs:
        pair_count = derive_language_gloss_pairs(request.language, request.sample, request.corpora)
        request.write_notice(f"Pairs from glosses: {pair_count}")

    request.progress(0, 0, _("Reading the corpora"))
    dataset = PosDataset(request.language, request.sample, request.corpora, options.close)
    # These keys of `ModelVersion.options` identify the transfer model.
    inputs_digest = dataset.compute_resources_digest()
    if config.recipe == "encoder":
        inputs_digest += compute_encoders_digest(DEFAULT_ENCODERS, request.progress)
    transfer_key = {"method": msgspec.to_builtins(config), "background": inputs_digest}
    is_baseline = config.recipe in BASELINE_RECIPES
    reused_version = None if is_baseline else _find_reusable_version(request.language, request.sample, transfer_key)
    if reused_version:
        resources = dataset.lexical_resources
        pretrained = TAGGER.load_model(reused_version).transfer_model
        reused_sources = [source for source in reused_version.sources if source.role != "gold"]
    else:
        resources = dataset.read_transfer_resources(include_unlabelled=config.self_train or not is_baseline)
        pretrained = None
        reused_sources = []

    context = create_runtime_context(request.progress)
    try:
        tagger = fit_tagger(
            config, resources, dataset.target_examples, context, dataset.read_all_xpos_examples(), pretrained
        )
    except NoGoldError:
        raise make_no_gold_error([dataset.language, *dataset.related_corpora]) from None

    sources = dataset.get_sources() + reused_sources
    for code in set(options.close or ()) - {source.language for source in sources}:
        name = languages.get_language_name(code)
        request.write_notice(f"There is no gold in {name}, so it was not used. Import some with --as gold.")
    scores = {
        "held-out": tagger.upos_head.held_out_score,
        "xpos": sum((head.held_out_score for head in tagger.xpos_heads), Score()),
    }
    return TrainingResult(
        tagger, sources, recipe=config.recipe, scores=scores, stored_options=transfer_key | {"close": options.close}
    )


def resolve_tagger_config(options: TaggerOptions, sample: bool = False) -> TaggerConfig:
    """Return the learner's configuration for `options`, with the default recipe filled in.

    Raise `UserError` if the recipe cannot run, or does not fit the external tagger.
    """
    if options.recipe:
        recipe = options.recipe
    elif options.self_train:
        recipe = "maxent"
    elif options.external:
        recipe = "external"
    else:
        recipe = TAGGER.get_default_recipe(sample)
    TAGGER.validate_recipe(recipe)

    if (options.external or recipe == "external") and options.external not in settings.EXTERNAL_TAGGERS:
        message = _("The server's ORPAIL_TAGGERS sets no external tagger “%(name)s”. It has: %(names)s.")
        names = ", ".join(settings.EXTERNAL_TAGGERS) or _("none")
        raise UserError(message % {"name": options.external, "names": names})
    external_recipes = ("naive-bayes", "maxent") if options.self_train else ("external",)
    if options.external and recipe not in external_recipes:
        raise UserError(_("An external tagger is either the recipe itself, or self-trains naive-bayes or maxent."))

    # The other recipes always self-train, so the option must not make two of their configurations differ.
    self_train = options.self_train and recipe in BASELINE_RECIPES
    return TaggerConfig(recipe, transpose=options.transpose, self_train=self_train, external=options.external)


def _find_reusable_version(language: str, sample: bool, transfer_key: Mapping[str, object]) -> ModelVersion | None:
    """Return the newest readable version whose options include `transfer_key`."""
    for version in versions.list_versions(TAGGER.name, language, sample)[:MAX_REUSE_CANDIDATES]:
        if transfer_key.items() <= version.options.items() and versions.is_readable(version):
            return version
    return None
