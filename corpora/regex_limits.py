"""Compiling a user's regular expression in bounded memory.

The `regex` package has a timeout for matching, but compiles `x{n}` to n copies of `x`, so nested counts multiply. It
has no public parser. Its private one is used here, since any other would disagree with it on some pattern.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import regex
from django.utils.translation import gettext as _

from corpora.exceptions import UserError
from corpora.localization import format_number

# The type stubs do not describe this private module.
regex_core = import_module("regex._regex_core")

# About 2 MB once compiled.
MAX_NODE_COUNT = 10_000


def compile_bounded(pattern: str) -> regex.Pattern:
    """Compile `pattern`, or raise `UserError` if it is recursive or expands to more than `MAX_NODE_COUNT` nodes."""
    if len(pattern) > MAX_NODE_COUNT or _count_nodes(_parse_pattern(pattern)) > MAX_NODE_COUNT:
        message = _("The pattern expands to more than %(limit)s elements. Use smaller repeat counts, or * and +.")
        raise UserError(message % {"limit": format_number(MAX_NODE_COUNT)})
    return regex.compile(pattern)


def _parse_pattern(pattern: str, flags: int = 0) -> Any:
    source = regex_core.Source(pattern)
    info = regex_core.Info(flags, source.char_type, {})
    info.guess_encoding = regex.UNICODE
    source.ignore_space = bool(info.flags & regex.VERBOSE)
    source.use_unicode_space(bool(info.flags & regex.VERSION1))
    try:
        return regex_core._parse_pattern(source, info)
    except regex_core._UnscopedFlagSet:
        # An inline flag applies to the whole pattern, so parsing starts again.
        return _parse_pattern(pattern, info.global_flags)


def _count_nodes(node: Any) -> int:
    if isinstance(node, regex_core.CallGroup):
        # Matching one allocates a stack frame at each level, without bound.
        raise UserError(_("The pattern must not call itself or one of its groups."))
    # A repeat compiles to `min_count` copies, and one more for the optional part.
    copy_count = getattr(node, "min_count", 0) + 1
    return 1 + copy_count * sum(map(_count_nodes, _iterate_children(node)))


def _iterate_children(node: Any) -> Iterator[Any]:
    for attribute in vars(node).values():
        values = attribute if isinstance(attribute, list | tuple) else [attribute]
        yield from (value for value in values if isinstance(value, regex_core.RegexBase))
