"""A user's own settings."""

from django.conf import settings
from django.db import models


class Preferences(models.Model):
    """The settings of one user. A user who has changed none has no row."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # The language in which they read the lemmas of senses, besides the corpus's and English. It may be empty.
    pivot_language = models.CharField(max_length=35, blank=True)
