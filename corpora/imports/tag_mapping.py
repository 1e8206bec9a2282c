"""Map a file's tags to UPOS, in sentences that are being imported and in stored ones."""

from collections.abc import Mapping
from itertools import batched

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.db.locks import lock_sentences
from corpora.models import Corpus, DocumentRow
from corpora.services.derived_fields import LOCK_BATCH_SIZE, save_derived_fields


def apply_tag_map(sentence: Sentence, tag_map: Mapping[str, str], default_tag_map: Mapping[str, str]) -> Sentence:
    """Return `sentence` with the UPOS that `tag_map` gives each token's UPOS or XPOS.

    `default_tag_map` maps the XPOS of tokens that still have no UPOS. A replaced UPOS is kept as the XPOS, unless the
    token has one.
    """

    def map_token(token: Token) -> Token:
        upos = tag_map.get(token.upos) or tag_map.get(token.xpos) or token.upos or default_tag_map.get(token.xpos, "")
        if upos == token.upos:
            return token
        return replace(token, upos=upos, xpos=token.xpos or token.upos)

    if not (tag_map or default_tag_map):
        return sentence
    return replace(sentence, tokens=[map_token(token) for token in sentence.tokens])


def get_default_tag_map(corpus: Corpus | None) -> dict[str, str]:
    """Return the UPOS that the tagset of `corpus` gives each XPOS, if it reviews XPOS."""
    if corpus is None or corpus.tag_column != "xpos":
        return {}
    return {tag.name: tag.upos for tag in corpus.tagset if tag.upos}


def map_stored_tags(corpus: Corpus, documents: list[DocumentRow], tag_map: Mapping[str, str]) -> int:
    """Apply `tag_map` to `documents` and return the number of changed sentences. Call it inside a transaction."""
    default_tag_map = get_default_tag_map(corpus)
    if not (tag_map or default_tag_map):
        return 0
    sentences = corpus.sentences.filter(document__in=documents).order_by("pk").values_list("pk", "content")
    changed_ids = [
        pk for pk, sentence in sentences.iterator() if apply_tag_map(sentence, tag_map, default_tag_map) != sentence
    ]
    for batch in batched(changed_ids, LOCK_BATCH_SIZE, strict=False):
        rows = lock_sentences(corpus, batch)
        for row in rows:
            row.content = apply_tag_map(row.content, tag_map, default_tag_map)
        save_derived_fields(rows, "content")
    return len(changed_ids)
