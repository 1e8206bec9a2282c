"""The language in which a user reads the lemmas and definitions of senses, such as French for an expert in Occitan."""

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotate.models import Preferences
from corpora.core import languages
from corpora.exceptions import UserError
from corpora.lexicons.queries import get_active_lexicons
from corpora.models.lexicon import LexiconKind


def list_pivot_languages(sample: bool = False) -> list[str]:
    """Return the codes of the languages that have lemmas linked to WordNet."""
    return sorted({lexicon.language for lexicon in get_active_lexicons(LexiconKind.OMW, sample=sample)})


def get_pivot_language(user_id: int | None) -> str:
    """Return the user's pivot language, or "" for none. Until they choose, it is the language of the interface."""
    language = Preferences.objects.filter(user=user_id).values_list("pivot_language", flat=True).first()
    if language is None:
        language = languages.get_primary_subtag(get_language() or "")
    return "" if language == "en" else language


def set_pivot_language(user_id: int, language: str) -> None:
    """Store `language`, which may be empty. Raise `UserError` if no installed wordnet has it."""
    valid_languages = sorted({*list_pivot_languages(), *list_pivot_languages(sample=True)})
    if language and language not in valid_languages:
        message = _("No wordnet is installed for the language “%(language)s”. Use one of these: %(languages)s.")
        raise UserError(message % {"language": language, "languages": ", ".join(valid_languages) or "–"})
    Preferences.objects.update_or_create(user_id=user_id, defaults={"pivot_language": language})
