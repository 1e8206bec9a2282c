"""A simulated expert, who corrects tags with the review screen's keyboard shortcuts and counts the keystrokes."""

from collections import Counter, deque

READ_WORDS_SCRIPT = """() => [...document.querySelectorAll("#target .word")].map((word) => ({
    form: word.querySelector(".form").textContent,
    tag: word.querySelector(".tag").textContent,
    doubtful: word.dataset.state === "doubtful",
    current: word.ariaSelected === "true",
}))"""


def _find_shortest_path(words, error_indices):
    """Return the index in `error_indices` nearest to the cursor, and the navigation keys that lead to it.

    The search is breadth-first over the arrow keys, and Space and Shift+Space, which move between uncertain words.
    """
    uncertain_indices = [index for index, word in enumerate(words) if word["doubtful"]]
    cursor_index = next(index for index, word in enumerate(words) if word["current"])
    paths = deque([(cursor_index, [])])
    visited = set()
    while True:
        index, keys = paths.popleft()
        if index in error_indices:
            return index, keys
        moves = {"ArrowRight": min(index + 1, len(words) - 1), "ArrowLeft": max(index - 1, 0)}
        if uncertain_indices:
            moves["Space"] = min((other for other in uncertain_indices if other > index), default=uncertain_indices[0])
            moves["Shift+Space"] = max(
                (other for other in uncertain_indices if other < index), default=uncertain_indices[-1]
            )
        paths.extend((target, [*keys, key]) for key, target in moves.items() if target not in visited)
        visited.update(moves.values())


def correct_sentences(screen, gold_sentences):
    """Correct and validate `gold_sentences`, which `screen` is about to display in order.

    Return a Counter of "sentences", "words", "errors", "keys" and "words up to the last error".
    """
    keys_by_tag = {tag: key for key, tag in screen.page.evaluate("JSON.parse(setup.textContent).tags").items()}
    counts = Counter()
    for sentence in gold_sentences:
        screen.expect_forms(sentence.forms)
        words = screen.page.evaluate(READ_WORDS_SCRIPT)
        error_indices = {index for index, word in enumerate(words) if word["tag"] != sentence.tokens[index].upos}
        counts.update(words=len(sentence.tokens), errors=len(error_indices), sentences=1)
        counts["words up to the last error"] += max(error_indices, default=-1) + 1
        while error_indices:
            index, navigation_keys = _find_shortest_path(screen.page.evaluate(READ_WORDS_SCRIPT), error_indices)
            keys = [*navigation_keys, keys_by_tag[sentence.tokens[index].upos]]
            screen.press_keys(" ".join(keys))
            # Shift counts as a keystroke.
            counts["keys"] += len(keys) + keys.count("Shift+Space")
            error_indices.remove(index)
        screen.press_keys("Enter")
        counts["keys"] += 1
    screen.expect_saved()
    return counts


def estimate_label_studio_keystrokes(counts):
    """Count one keystroke for each word up to a sentence's last error, one for each error, and one to submit."""
    return counts["words up to the last error"] + counts["errors"] + counts["sentences"]
