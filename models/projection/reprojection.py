"""Projecting again onto a stored translation: onto the tokens that an edit created, or along its stored links."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.layers import EXPRESSION_LEMMA
from corpora.core.normalization import has_similar_word
from corpora.core.senses import get_synset_ids
from corpora.core.tagsets import WORDNET_CLASSES
from corpora.core.visibility import INHERITED_CONFIDENCE
from corpora.formats.tokenized_text import split_token_forms
from models.alignment.aligner import Aligner
from models.alignment.data import Link
from models.common.arrays import FloatArray
from models.lemmatization.dictionary import lemmatize_form, normalize_lemma
from models.projection.annotations import AlignedPair, AnnotationProjector
from models.projection.missing_senses import find_likeliest_token
from models.projection.model import ProjectionModel, extract_links
from models.projection.senses import has_projectable_sense

# The log odds that are added to a link when an edited sentence is aligned. An unchanged token keeps its links, which
# anchor the others. A new token is likelier to translate what the replaced tokens did, or a sense that the wordnet
# lists for it, and less likely to translate what an unchanged token does.
KEPT_LINK_SCORE = 8.0
INHERITED_LINK_SCORE = 1.5
LISTED_LINK_SCORE = 3.0
TAKEN_SOURCE_SCORE = -4.0
PUNCTUATION_MISMATCH_SCORE = -8.0
# The lowest confidence of the links that one new token inherits, when it is all that replaces some tokens.
SOLE_REPLACEMENT_CONFIDENCE = 0.9
# A less confident link may only exist because the translation lacked the right word.
MIN_FIRM_LINK_CONFIDENCE = 0.8
# The confidence of a link that only tags and word order suggest.
GUESSED_LINK_CONFIDENCE = 0.3
# An edit holds a lock. With more (source, target) pairs than in two sentences of 200 tokens, new tokens only inherit.
MAX_TOKEN_PAIRS = 40_000
PROJECTED_LAYERS = ("tag", "lemma", "sense", "links", EXPRESSION_LEMMA)


def reproject_sentences(projector: AnnotationProjector, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return `sentences` with all their projected values computed again, from their links as corrected by reviews."""
    pairs = [AlignedPair(Sentence(item.source), _clear_projection(item), extract_links(item)) for item in sentences]
    return projector.project_pairs(pairs)


def reproject_new_tokens(
    model: ProjectionModel, projector: AnnotationProjector, edited: Sentence, old_tokens: Sequence[Token]
) -> Sentence:
    """Return `edited` with links, tags, lemmas and senses on its new tokens.

    `old_tokens` are the tokens before the edit, with their displayed values. `Token.confidence` lists those that are
    not gold. The new tokens come with what they inherited, which they keep only where a reviewer's work would be lost.
    Another token changes only if it had a sense for want of a better word, and a new token takes that sense.
    """
    if len(edited.tokens) * len(edited.source) > MAX_TOKEN_PAIRS:
        return edited
    old_by_id = {token.id: token for token in old_tokens}
    new_ids = {token.id for token in edited.tokens} - old_by_id.keys()
    replaced_tokens = [token for token in old_tokens if new_ids.intersection(edited.successors.get(token.id, ()))]
    current = replace(edited, tokens=[_get_current_token(token, old_by_id) for token in edited.tokens])
    source = Sentence(_select_source_senses(current, new_ids, replaced_tokens))
    links = _align_new_tokens(model, projector, current, new_ids)
    pair = AlignedPair(source, _clear_projection(current), links)
    [projected] = projector.project_pairs([pair])
    if (relinked := _relink_lost_senses(pair, projected, replaced_tokens, new_ids)) != links:
        [projected] = projector.project_pairs([pair._replace(links=relinked)])

    # The span of an unchanged token may now have new tokens.
    covered_ids = _find_covered_ids(token for token in edited.tokens if token.id not in new_ids)
    new_tokens = {
        token.id: _copy_projected_values(token, _restrict_sense(projected_token, covered_ids))
        for token, projected_token in zip(edited.tokens, projected.tokens, strict=True)
        if token.id in new_ids
    }
    new_heads = [token for token in new_tokens.values() if token.sense]
    covered_ids |= _find_covered_ids(new_heads)
    tokens = []
    for token in edited.tokens:
        if token.id in new_ids:
            predecessors = [old for old in replaced_tokens if token.id in edited.successors[old.id]]
            is_placed = any(head.sense == token.sense for head in new_heads)
            inherited = _restrict_sense(token, {token.id} if is_placed else covered_ids)
            tokens.append(_keep_reviewed_values(new_tokens[token.id], inherited, predecessors))
        elif _has_weak_sense(old_by_id[token.id]):
            tokens.append(_yield_sense(token, new_heads))
        else:
            tokens.append(token)
    return replace(edited, tokens=tokens)


def _get_current_token(token: Token, old_by_id: dict[int, Token]) -> Token:
    """Return `token` with its displayed values. A weak sense and its links are removed, which frees its source."""
    current = old_by_id.get(token.id, token)
    if token.id in old_by_id and _has_weak_sense(current):
        return replace(current, sense="", span=(), links=())
    return current


def _has_weak_sense(token: Token) -> bool:
    """Return whether `token` has an unreviewed sense by an unsure link, or one of another part of speech."""
    confidence = token.confidence or {}
    if not (get_synset_ids(token.sense) and confidence.keys() >= {"sense", "links"}):
        return False
    return confidence["links"] < MIN_FIRM_LINK_CONFIDENCE or WORDNET_CLASSES.get(token.upos) != token.sense[-1]


def _yield_sense(token: Token, new_heads: Sequence[Token]) -> Token:
    """Return `token` without its sense and the link that gave it, if one of `new_heads` has both."""
    for head in new_heads:
        if head.sense == token.sense and not set(head.links).isdisjoint(token.links):
            links = tuple(source_id for source_id in token.links if source_id not in head.links)
            return _copy_projected_values(token, replace(_restrict_sense(token, {token.id}), links=links))
    return token


def _find_covered_ids(tokens: Iterable[Token]) -> set[int]:
    return {token_id for token in tokens if token.sense for token_id in (token.id, *token.span)}


def _clear_projection(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=[Token(token.id, token.form, misc=token.misc) for token in sentence.tokens])


def _is_reviewed(token: Token, layer: str) -> bool:
    return bool(token.get_value(layer)) and not token.is_tentative(layer)


def _select_source_senses(current: Sentence, new_ids: Collection[int], replaced_tokens: Sequence[Token]) -> list[Token]:
    """Return the source tokens with the senses that new tokens may take.

    A sense that an unchanged token has is removed, and one that a reviewer gave to a replaced token takes over.
    """
    unchanged_heads = [token for token in current.tokens if token.id not in new_ids and token.sense]
    taken_ids = {source_id for token in unchanged_heads for source_id in token.links}
    reviewed_senses = {
        source_id: token.sense
        for token in replaced_tokens
        if _is_reviewed(token, "sense") and get_synset_ids(token.sense)
        for source_id in token.links
    }
    tokens = []
    for token in current.source:
        sense = reviewed_senses.get(token.id, token.sense) if token.sense else ""
        tokens.append(replace(token, sense="" if token.id in taken_ids else sense))
    return tokens


def _align_new_tokens(
    model: ProjectionModel, projector: AnnotationProjector, current: Sentence, new_ids: Collection[int]
) -> list[Link]:
    """Return the links of the unchanged tokens of `current`, and those that the aligner finds for the others."""
    current_links = extract_links(current)
    kept_links = [link for link in current_links if current.tokens[link.target].id not in new_ids]
    inherited_links = [link for link in current_links if current.tokens[link.target].id in new_ids]
    if len(new_ids) == 1 and inherited_links:
        return kept_links + [link._replace(confidence=SOLE_REPLACEMENT_CONFIDENCE) for link in inherited_links]
    scores = _score_links(projector, current, new_ids)
    aligner = Aligner(lambda _pairs, _progress: [scores], model.alignment_counts)
    [links] = aligner.align([(split_token_forms(current.source)[0], current.forms)])
    return kept_links + [link for link in links if current.tokens[link.target].id in new_ids]


def _relink_lost_senses(
    pair: AlignedPair, projected: Sentence, replaced_tokens: Sequence[Token], new_ids: Collection[int]
) -> list[Link]:
    """Return `pair.links`, in which each lost sense is linked to its likeliest new word.

    A sense is lost if a replaced token had it or a new token is linked to it, and no token has it.
    The aligner knows nothing of a rare pair such as "undue" and "excessifs", but tags and word order suggest it.
    """
    _words, source_ids = split_token_forms(pair.source.tokens)
    lost_ids = {source_id for token in replaced_tokens if token.sense for source_id in token.links}
    lost_ids |= {source_id for token in projected.tokens if token.id in new_ids for source_id in token.links}
    lost_ids -= {source_id for token in projected.tokens if token.sense for source_id in token.links}
    covered_ids = _find_covered_ids(projected.tokens)
    # Such a sense is linked to a function word at most, which must not attract it.
    tokens = [replace(token, links=tuple(set(token.links) - lost_ids)) for token in projected.tokens]
    links = pair.links
    for source in filter(has_projectable_sense, pair.source.tokens):
        token = find_likeliest_token(replace(projected, tokens=tokens), source) if source.id in lost_ids else None
        if token and token.id in new_ids and token.id not in covered_ids and token.upos in WORDNET_CLASSES:
            covered_ids.add(token.id)
            index = tokens.index(token)
            links = [link for link in links if source_ids[link.source] != source.id and link.target != index]
            links.append(Link(source_ids.index(source.id), index, GUESSED_LINK_CONFIDENCE))
    return links


def _score_links(projector: AnnotationProjector, current: Sentence, new_ids: Collection[int]) -> FloatArray:
    """Return the prior log odds of each link: float32 (source words, target tokens)."""
    words, source_ids = split_token_forms(current.source)
    lemmas_by_source_id = {
        token.id: projector.sense_projector.get_synset_lemmas(token.sense) for token in current.source
    }
    inherited_ids = {source_id for token in current.tokens if token.id in new_ids for source_id in token.links}
    taken_ids = {source_id for token in current.tokens for source_id in token.links} - inherited_ids
    source_scores = dict.fromkeys(inherited_ids, INHERITED_LINK_SCORE) | dict.fromkeys(taken_ids, TAKEN_SOURCE_SCORE)
    scores = np.zeros((len(source_ids), len(current.tokens)), np.float32)
    for index, token in enumerate(current.tokens):
        if token.id not in new_ids:
            scores[:, index] = [KEPT_LINK_SCORE if item in token.links else TAKEN_SOURCE_SCORE for item in source_ids]
            continue
        lemmas = {normalize_lemma(token.form), normalize_lemma(lemmatize_form(token.form, projector.language))}
        for word_index, source_id in enumerate(source_ids):
            is_listed = not lemmas.isdisjoint(lemmas_by_source_id[source_id])
            scores[word_index, index] = source_scores.get(source_id, 0) + LISTED_LINK_SCORE * is_listed
            if _is_word(words[word_index]) != _is_word(token.form):
                scores[word_index, index] = PUNCTUATION_MISMATCH_SCORE
    return scores


def _is_word(form: str) -> bool:
    return any(map(str.isalnum, form))


def _restrict_sense(token: Token, covered_ids: set[int]) -> Token:
    """Return `token` without its sense if it is one of `covered_ids`, and otherwise without them in its span."""
    if token.id in covered_ids:
        return replace(token, sense="", span=(), expression_lemma="", sense_evidence=None)
    if covered_ids.isdisjoint(token.span):
        return token
    span = tuple(token_id for token_id in token.span if token_id not in covered_ids)
    return replace(token, span=span, expression_lemma="")


def _copy_projected_values(token: Token, projected: Token) -> Token:
    """Return `token` with the values of `projected` in PROJECTED_LAYERS, and its own in the others."""
    confidence = {layer: value for layer, value in (token.confidence or {}).items() if layer not in PROJECTED_LAYERS}
    confidence |= {layer: value for layer, value in (projected.confidence or {}).items() if projected.get_value(layer)}
    return replace(
        token,
        upos=projected.upos,
        lemma=projected.lemma,
        links=projected.links,
        sense=projected.sense,
        span=projected.span,
        sense_keys="",
        expression_lemma=projected.expression_lemma,
        sense_evidence=projected.sense_evidence,
        confidence=confidence,
    )


def _keep_reviewed_values(token: Token, inherited: Token, predecessors: Sequence[Token]) -> Token:
    """Return `token` with those values of `inherited` that a reviewer gave to its `predecessors`.

    A tag or a lemma is kept only if the word was respelled, and not replaced by another.
    """
    is_respelled = len(predecessors) == 1 and has_similar_word(predecessors[0].form, token.form)
    layers = ["sense", "tag", "lemma"] if is_respelled else ["sense"]
    for layer in layers:
        if (value := inherited.get_value(layer)) and any(_is_reviewed(old, layer) for old in predecessors):
            token = token.replace_value(layer, value)
            token = replace(token, confidence=(token.confidence or {}) | {layer: INHERITED_CONFIDENCE})
    return token
