"""A user's regular expression compiles in bounded memory."""

import tracemalloc

import pytest

from corpora.exceptions import UserError
from corpora.services.document_grouping import SentenceIdPattern

MAX_PEAK_BYTES = 10 * 2**20


@pytest.mark.parametrize(
    "text",
    [
        "(?P<document>(a{3000}){3000})",
        "(?P<document>a{9000000})",
        "(?x)(?P<document>(a{3 000}) {3 000})",
        "(?P<document>(?=(b|a{3000}){3000,}?))",
        "(?P<document>" + "(" * 22 + "a" + ")+" * 22 + ")",
        "(?P<document>(?R))",
        "(?P<document>(?&document))",
    ],
)
def test_a_pattern_that_would_exhaust_memory_is_rejected_before_it_is_compiled(text):
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=r"expands to more than|must not call itself"):
            SentenceIdPattern(text)
        assert tracemalloc.get_traced_memory()[1] < MAX_PEAK_BYTES
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "sent_id", "expected_document"),
    [
        (r"(?P<document>\p{L}{2,5000})\d+", "Drac12", "Drac"),
        (
            r"(?V1i)(?P<document>([0-9A-F]{4}-){3}[0-9A-F]{12})",
            "0a1b-2c3d-4e5f-0123456789ab.1",
            "0a1b-2c3d-4e5f-0123456789ab",
        ),
    ],
)
def test_ordinary_repeat_counts_are_accepted(text, sent_id, expected_document):
    assert SentenceIdPattern(text).read(sent_id) == {"document": expected_document}
