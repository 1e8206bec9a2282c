"""Writing a system's answers to a word-sense task, as a key file that the task's scorer reads."""

from collections.abc import Iterable, Iterator

from corpora.core.document import Document, Token
from corpora.core.misc import get_misc_value

# The MISC attribute that holds the id of a token that the task asks about.
INSTANCE_ATTRIBUTE = "Instance"


def get_instance_id(token: Token) -> str:
    """Return the task's id for `token`, or "" if it is not an instance."""
    return get_misc_value(token.misc, INSTANCE_ATTRIBUTE)


def write_answer_lines(documents: Iterable[Document], *, keys_only: bool, include_text_id: bool) -> Iterator[str]:
    """Yield the line "instance-id key" for each token that has `sense_keys` or, unless `keys_only`, a synset.

    `include_text_id` starts each line with the id of its text, as SemEval does. A token with no instance id gets one
    from the 1-based positions of its document, its sentence and itself.
    """
    for document_number, document in enumerate(documents, 1):
        for sentence_number, sentence in enumerate(document.sentences, 1):
            for token in sentence.tokens:
                key = token.sense_keys if keys_only else token.sense_keys or token.sense
                if not key:
                    continue
                instance_id = get_instance_id(token) or f"d{document_number:03}.s{sentence_number:03}.t{token.id:03}"
                text_id = instance_id.partition(".")[0]
                yield f"{text_id} {instance_id} {key}\n" if include_text_id else f"{instance_id} {key}\n"
