"""Keeping dependency trees valid when an edit changes the tokens. HEAD and DEPS reference tokens by position."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from corpora.core.document import Sentence, Token
from corpora.core.misc import get_misc_value, replace_misc_value

# Indices in the ten columns of an empty node.
ID_COLUMN = 0
DEPS_COLUMN = 8
MISC_COLUMN = 9
# The HEAD of the root token.
ROOT = "0"


class Edge(NamedTuple):
    """One enhanced dependency. `head` is a position, or the id of an empty node, such as "3.1"."""

    head: str
    relation: str


def get_depths(tokens: Sequence[Token]) -> dict[int, int]:
    """Return each token's distance from the root, by id. A token in or under a cycle gets `len(tokens)`."""
    children = defaultdict(list)
    for position, token in enumerate(tokens, 1):
        has_head = token.head.isdecimal() and int(token.head) <= len(tokens)
        children[int(token.head) if has_head else 0].append(position)
    depths = dict.fromkeys((token.id for token in tokens), len(tokens))
    pending = [(position, 0) for position in children[0]]
    while pending:
        position, depth = pending.pop()
        depths[tokens[position - 1].id] = depth
        pending += [(child, depth + 1) for child in children[position]]
    return depths


def _parse_node_id(node_id: str) -> list[int]:
    """Return [3] for "3", and [3, 1] for the empty node "3.1"."""
    return [int(number) for number in node_id.split(".") if number.isdecimal()]


def _parse_deps(deps: str) -> list[Edge]:
    return [Edge(*item.split(":", 1)) for item in deps.split("|") if ":" in item]


def _format_deps(edges: list[Edge]) -> str:
    """Return the DEPS column for `edges`, sorted as CoNLL-U requires and without duplicates."""
    sorted_edges = sorted(set(edges), key=lambda edge: (_parse_node_id(edge.head), edge.relation))
    return "|".join(f"{edge.head}:{edge.relation}" for edge in sorted_edges)


def remap_positions(
    sentence: Sentence, positions: Mapping[int, int], empty_node_anchors: Mapping[int, int], offset: int = 0
) -> Sentence:
    """Rewrite the old positions in HEAD, DEPS and the empty nodes of `sentence`, whose tokens are in their new order.

    `positions` maps an old position to the new one. A reference to any other position is left empty, for `repair_tree`.
    `empty_node_anchors` maps an old position to the new position after which its empty nodes go. Others are deleted.
    `offset` is the number of tokens that will precede those of `sentence`.
    """
    new_ids = {ROOT: ROOT} | {str(old): str(new) for old, new in positions.items()}
    kept_nodes = []
    node_counts: Counter[int] = Counter()
    for node in sentence.empty_nodes:
        anchor = empty_node_anchors.get(_parse_node_id(node[ID_COLUMN])[0])
        if anchor is not None:
            node_counts[anchor] += 1
            new_ids[node[ID_COLUMN]] = f"{anchor}.{node_counts[anchor]}"
            kept_nodes.append(node)
    tokens = [
        replace(token, head=new_ids.get(token.head, ""), deps=_remap_deps(token.deps, str(position), new_ids))
        for position, token in enumerate(sentence.tokens, 1 + offset)
    ]
    return replace(sentence, tokens=tokens, empty_nodes=[_remap_empty_node(node, new_ids) for node in kept_nodes])


def _remap_deps(deps: str, dependent_id: str, new_ids: Mapping[str, str]) -> str:
    """Drop the edges whose head was deleted, or was merged with the node `dependent_id` that has them."""
    edges = [Edge(new_ids[head], relation) for head, relation in _parse_deps(deps) if head in new_ids]
    return _format_deps([edge for edge in edges if edge.head != dependent_id])


def _remap_empty_node(node: list[str], new_ids: Mapping[str, str]) -> list[str]:
    columns = list(node)
    columns[ID_COLUMN] = new_ids[node[ID_COLUMN]]
    columns[DEPS_COLUMN] = _remap_deps(node[DEPS_COLUMN], columns[ID_COLUMN], new_ids) or "_"
    if copied_id := get_misc_value(node[MISC_COLUMN], "CopyOf"):
        # UD treebanks write -1 if the copied word is not in the sentence.
        columns[MISC_COLUMN] = replace_misc_value(node[MISC_COLUMN], "CopyOf", new_ids.get(copied_id, "-1"))
    return columns


def repair_tree(sentence: Sentence, original: Sentence) -> Sentence:
    """Give `sentence` one root and every token a head, if `original`, the sentence before the edit, had a tree."""
    if not any(token.head for token in original.tokens):
        return sentence
    unattached = {position: token for position, token in enumerate(sentence.tokens, 1) if token.head in ("", ROOT)}
    if not unattached:
        return sentence
    is_enhanced = any(token.deps for token in original.tokens)
    root_position = _choose_root(unattached, get_depths(original.tokens))
    tokens = list(sentence.tokens)
    for position, token in unattached.items():
        was_root = token.head == ROOT
        if position == root_position:
            edge = Edge(ROOT, token.deprel if was_root else "root")
        else:
            edge = Edge(str(root_position), "parataxis" if was_root else token.deprel or "dep")
        deps = token.deps
        if is_enhanced and edge.head != token.head:
            deps = _format_deps([other for other in _parse_deps(deps) if other.head != ROOT] + [edge])
        tokens[position - 1] = replace(token, head=edge.head, deprel=edge.relation, deps=deps)
    repaired = replace(sentence, tokens=tokens)
    return _fill_enhanced_deps(repaired, root_position) if is_enhanced else repaired


def _choose_root(candidates: Mapping[int, Token], depths: Mapping[int, int]) -> int:
    """Return a position in `candidates`. Prefer a former root, then a word to punctuation, then the lowest depth."""

    def get_rank(position: int) -> tuple[bool, bool, int]:
        token = candidates[position]
        return token.head != ROOT, token.upos == "PUNCT", depths.get(token.id, 0)

    return min(candidates, key=get_rank)


def _fill_enhanced_deps(sentence: Sentence, root_position: int) -> Sentence:
    """Give a token without DEPS its basic dependency, and attach an empty node without DEPS to the root token."""
    tokens = [token if token.deps else replace(token, deps=f"{token.head}:{token.deprel}") for token in sentence.tokens]
    empty_nodes = [list(node) for node in sentence.empty_nodes]
    for node in empty_nodes:
        if not _parse_deps(node[DEPS_COLUMN]):
            node[DEPS_COLUMN] = f"{root_position}:dep"
    return replace(sentence, tokens=tokens, empty_nodes=empty_nodes)
