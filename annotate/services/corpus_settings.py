"""Saving a corpus's settings and its tagset."""

from collections import Counter
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from annotate.models import Job
from annotate.tasks.corpora import start_recount
from corpora.core.features import extend_inventory
from corpora.core.tagsets import Tag, map_to_upos
from corpora.models import Corpus

# The fields of the settings page that decide which sentences are gold.
RECOUNT_FIELDS = frozenset({"layers", "tag_column"})


def save_settings(
    *,
    user: User,
    corpus: Corpus,
    fields: Collection[str],
    changed_fields: Collection[str],
    tagset: list[Tag],
    is_tagset_edited: bool,
    add_imported_features: bool = False,
) -> Job | None:
    """Save `fields` of `corpus`, which already has their new values, and `tagset`.

    If "tag_column" (UPOS or XPOS) is in `changed_fields` and `is_tagset_edited` is False, `tagset` still describes the
    old column, so the tags imported in the new column are saved instead. `add_imported_features` adds those of the
    corpus's files to its feature inventory.

    Return the job that updates the sentences' derived fields and suggestions, or None if no change affects them.
    """
    if "tag_column" in changed_fields and not is_tagset_edited:
        # This reads every sentence, so it runs before the transaction takes the write lock.
        tagset = collect_imported_tags(corpus)
    corpus.tagset = tagset
    if add_imported_features:
        corpus.feature_inventory = extend_inventory(corpus.get_feature_inventory(), collect_imported_bundles(corpus))
    stale_layers = _list_stale_layers(Corpus.objects.get(pk=corpus.pk), corpus)
    with transaction.atomic():
        corpus.save(update_fields=[*fields, "tagset"])
        if stale_layers or RECOUNT_FIELDS.intersection(changed_fields):
            return start_recount(user=user, corpus=corpus, stale_layers=stale_layers)
    return None


def _list_stale_layers(old_corpus: Corpus, corpus: Corpus) -> list[str]:
    """Return the layers whose suggestions are missing or wrong once `corpus` replaces `old_corpus`."""
    layers = [layer for layer in corpus.layers if layer not in old_corpus.layers]
    if corpus.feature_inventory != old_corpus.feature_inventory:
        layers.append("feats")
    if corpus.gloss_language != old_corpus.gloss_language:
        layers.append("gloss")
    return layers


def collect_imported_bundles(corpus: Corpus) -> set[str]:
    """Return the distinct values that files gave to the features layer of `corpus`."""
    sentences = corpus.sentences.published().values_list("content", flat=True).iterator()
    return {token.feats for sentence in sentences for token in sentence.tokens}


def collect_imported_tags(corpus: Corpus) -> list[Tag]:
    """Return the tags imported in `corpus.tag_column`, most frequent first, each with its most frequent UPOS."""
    sentences = corpus.sentences.published().values_list("content", flat=True).iterator()
    pair_counts = Counter(
        (getattr(token, corpus.tag_column), token.upos) for sentence in sentences for token in sentence.tokens
    )
    tags: dict[str, Tag] = {}
    for (name, upos), _count in pair_counts.most_common():
        if name and name not in tags:
            tags[name] = Tag(name, map_to_upos(upos or name, corpus.language))
    return list(tags.values())
