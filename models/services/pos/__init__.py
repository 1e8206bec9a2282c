"""The tagger on stored corpora and on files. The learners, which import no Django, are in `models.pos`."""
