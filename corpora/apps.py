"""The Django application that stores corpora and lexicons."""

from functools import partial

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.formats import number_format
from django.utils.translation import gettext

from corpora import i18n, localization
from corpora.search.index import install_search_index


class CorporaConfig(AppConfig):
    """Installs the search index after migrations, and gives the Django-free packages their localization."""

    name = "corpora"

    def ready(self) -> None:
        post_migrate.connect(install_search_index, sender=self)
        i18n.translator = gettext
        localization.localize_digits = partial(number_format, force_grouping=True)
