"""Training the built-in components in tests. Keywords go to the component's options, or else to `train_component`."""

from models.services.companions import train_with_companions
from models.services.pos.component import TAGGER
from models.services.training import train_component
from models.services.translation.component import TRANSLATOR
from models.services.wsd.component import SENSE_CLASSIFIER


def train_version(component, language, **arguments):
    option_names = component.options_class.__struct_fields__
    options = component.options_class(**{name: arguments.pop(name) for name in option_names if name in arguments})
    return train_component(component, language, options, **arguments)


def train_tagger(language, *, refresh=False, **arguments):
    """Return a new version of the tagger. By default, the stored suggestions stay as they are."""
    return train_version(TAGGER, language, refresh=refresh, **arguments)


def train_pipeline(language, *, recipe="light", close=None, **arguments):
    """Train the tagger and its companions as `orpail train pos` does, and return the new versions by kind."""
    options = TAGGER.options_class(recipe=recipe, close=close)
    return {version.kind: version for version in train_with_companions(TAGGER, language, options, **arguments)}


def train_senses(language, *, refresh=True, **arguments):
    """Return a new version of the sense classifier. By default, it replaces the sense suggestions if it is active."""
    return train_version(SENSE_CLASSIFIER, language, refresh=refresh, **arguments)


def train_translator(language, **arguments):
    return train_version(TRANSLATOR, language, **arguments)
