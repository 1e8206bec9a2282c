"""A simulated reviewer for the screen of release 0.1.0, which is commit 92b5330."""

from collections.abc import Sequence

import msgspec

from harness.keystrokes.reviewer import DIGIT_KEY_COUNT, Reviewer, count_typed_keys, plan_typing
from harness.keystrokes.screen_state import Error, ScreenState

FIELD_KEYS = {"lemma": "Shift+L", "feats": "Shift+F", "gloss": "Shift+G"}
# The longest text that is tried as a filter of the browser's list of completions.
MAX_FILTER_LENGTH = 4
# Resolves to the focused input's completions, once the screen has replaced them.
OPEN_FIELD_SCRIPT = """(layer) => {
    const list = document.getElementById(`${layer}-values`);
    list.replaceChildren(document.createElement("option"));
    window.completions = new Promise((resolve) => new MutationObserver((changes, observer) => {
        observer.disconnect();
        resolve(JSON.stringify([...list.options].map((option) => option.value)));
    }).observe(list, { childList: true }));
}"""


def plan_completion(completions: Sequence[str], text: str) -> int | None:
    """Return the fewest keystrokes that select `text` in a datalist, which Chromium filters by any substring."""
    if text not in completions:
        return None
    earlier_texts = [completion.lower() for completion in completions[: completions.index(text)]]
    text = text.lower()
    filters = {text[start : start + length] for start in range(len(text)) for length in range(MAX_FILTER_LENGTH + 1)}
    return min(count_typed_keys(part) + 1 + sum(part in other for other in earlier_texts) for part in filters)


class ReleaseReviewer(Reviewer):
    """It moves with the arrows and Space, and types lemmas, features and glosses with the browser's completions."""

    STATE_SCRIPT = """async (importModule) => {
        const { state, isDoubtful } = await importModule("state.js");
        const { choices } = await importModule("panel.js");
        const stops = state.sheet.words.flatMap((word, index) => (isDoubtful(word) ? [[index, "", 0]] : []));
        const values = choices().map(({ value }) => value.split("|")[0]);
        return { sentence: state.sheet, position: [state.at, "", 0], stops, columns: [], choices: values, mode: "" };
    }"""

    def wait_for_usage(self) -> None:
        token_id = self.page.evaluate("target.querySelector('[aria-selected=true]').id.slice(1)")
        self.page.wait_for_function(
            "(url) => performance.getEntriesByType('resource').slice(-5).some(({ name }) => name.includes(url))",
            arg=f"/words/{token_id}/usage/",
            polling=50,
        )

    def open_queue(self, url: str) -> None:
        super().open_queue(url)
        self.page.evaluate("performance.setResourceTimingBufferSize(100_000)")

    def plan_choice(self, choices: Sequence[str | int], gold_values: Sequence[str | int]) -> list[str]:
        return [str(index + 1) for index, value in enumerate(choices[:DIGIT_KEY_COUNT]) if value in gold_values][:1]

    def plan_source_move(self, start_index: int, target_index: int) -> list[str]:
        return ["ArrowRight" if target_index > start_index else "ArrowLeft"] * abs(target_index - start_index)

    def correct_text(self, state: ScreenState, error: Error) -> None:
        """A headless browser displays no datalist, so its keys are counted, with one Enter to select and submit."""
        self.move_to_word(state, error.word_index)
        [text] = error.gold_values
        self.page.evaluate(OPEN_FIELD_SCRIPT, error.layer)
        self.press_keys(error.layer, FIELD_KEYS[error.layer])
        completions = msgspec.json.decode(self.page.evaluate("window.completions"))
        key_count = plan_typing(state.words[error.word_index].values[error.layer], text)
        self.insert_text(error.layer, text, min(key_count, plan_completion(completions, text) or key_count))
        self.press_keys(error.layer, "Enter")
