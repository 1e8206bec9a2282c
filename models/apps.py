"""The configuration of the `models` app, which registers the built-in components."""

from django.apps import AppConfig


class ModelsConfig(AppConfig):
    """Registers the components in `ready`, because importing them needs Django's models to be loaded."""

    name = "models"

    def ready(self) -> None:
        from corpora.services.tokenizers import register_tokenizer_loader
        from models.services.components import register_component
        from models.services.layers.components import GLOSSER, LEMMATIZER, MORPHOLOGIZER
        from models.services.pos.component import TAGGER
        from models.services.projection.component import ALIGNER
        from models.services.tokenization.component import TOKENIZER
        from models.services.translation.component import TRANSLATOR
        from models.services.wsd.component import SENSE_CLASSIFIER

        register_component(TAGGER)
        register_component(LEMMATIZER)
        register_component(MORPHOLOGIZER)
        register_component(GLOSSER)
        register_component(TOKENIZER)
        register_component(SENSE_CLASSIFIER)
        register_component(TRANSLATOR)
        register_component(ALIGNER)
        register_tokenizer_loader(TOKENIZER.load_tokenizer)
