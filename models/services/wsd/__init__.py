"""The sense classifier on stored corpora and on files. The learners, which import no Django, are in `models.wsd`."""
