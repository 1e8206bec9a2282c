"""The keystrokes that every version of the review screen has. A subclass adds what is particular to its version."""

import heapq
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import msgspec
from rapidfuzz.distance import Postfix, Prefix

from harness.keystrokes.screen_state import Error, Position, ScreenState, list_surface_tokens

DIGIT_KEY_COUNT = 9
# The Tab presses from the edit dialog's input to its "Merge with the next word" button.
MERGE_BUTTON_DISTANCE = 4
MAX_STEPS_PER_WORD = 10
COUNT_REQUESTS_SCRIPT = """window.requestCount = 0;
const browserFetch = window.fetch;
window.fetch = (...parameters) => {
    window.requestCount += 1;
    return browserFetch(...parameters).finally(() => setTimeout(() => (window.requestCount -= 1)));
};"""
# `readVersionState` is the subclass's `STATE_SCRIPT`. The wait lets the server's new suggestions arrive.
READ_SCRIPT = """async () => {
    const scriptUrl = document.querySelector("script[src*='review/main']").src;
    const importModule = (name) => import(new URL(name, scriptUrl));
    const readyTarget = "body:has(#saving[data-state=saved]) #target[aria-busy=false]:not([data-guarded=true])";
    const isReady = () => document.querySelector(readyTarget) && !window.requestCount;
    while (!isReady()) await new Promise((resolve) => setTimeout(resolve, 20));
    const { sentence, ...state } = await (readVersionState)(importModule);
    const mapCells = (word, read) => Object.fromEntries(Object.entries(word.cells).map(
        ([layer, cell]) => [layer, read(cell, (value = "") => (layer === "sense" ? value.split("|")[0] : value))]));
    const words = sentence.words.map((word, index) => {
        const node = document.getElementById("target").children[index];
        return {
            form: word.form,
            multiword: word.multiword ?? "",
            values: mapCells(word, (cell, getLabel) => getLabel(cell.value)),
            options: mapCells(word, ({ options }, getLabel) => [...new Set(options?.map((o) => getLabel(o.value)))]),
            doubtful_layers: Object.keys(word.cells).filter((layer) => word.cells[layer].doubtful),
            label: node.dataset.label ?? "",
            top: node.offsetTop,
            centre: node.offsetLeft + node.offsetWidth / 2,
        };
    });
    const source = sentence.source.map(({ id, sense = "" }) => ({ id, sense }));
    return JSON.stringify({ ...state, sentence_id: sentence.id, words, source });
}"""


def count_keys(keys: Sequence[str]) -> int:
    """Count `keys`, which have Playwright's names. A modifier counts as a key."""
    return sum(1 + key[:-1].count("+") for key in keys)


def count_typed_keys(text: str) -> int:
    return len(text) + sum(map(str.isupper, text))


def get_letter_key(letter: str) -> str:
    return f"Shift+{letter}" if letter.isupper() else letter


def plan_typing(old_text: str, new_text: str) -> int:
    """Return the fewest keystrokes that turn the selected `old_text` into `new_text`: retyping it, or editing it."""
    prefix_length = Prefix.similarity(old_text, new_text)
    suffix_length = Postfix.similarity(old_text[prefix_length:], new_text[prefix_length:])
    deleted_count = len(old_text) - prefix_length - suffix_length
    inserted_text = new_text[prefix_length : len(new_text) - suffix_length]
    edit_count = 1 + min(prefix_length, suffix_length) + deleted_count + count_typed_keys(inserted_text)
    return min(edit_count, count_typed_keys(new_text) or 1)


class Reviewer(ABC):
    """Corrects the sentences of `page`. `key_counts` and `error_counts` are by layer, with "moves" and "validation"."""

    # A JavaScript function that gives `sentence`, and the fields of `ScreenState` from `position` on.
    STATE_SCRIPT: str

    def __init__(self, page):
        self.page = page
        page.add_init_script(COUNT_REQUESTS_SCRIPT)
        self.key_counts = Counter()
        self.error_counts = Counter()

    def open_queue(self, url: str) -> None:
        self.page.goto(url)
        # A transparent page has the same layout, and takes no time to paint.
        self.page.evaluate("document.body.style.opacity = 0")
        self.setup = self.page.evaluate("JSON.parse(setup.textContent)")

    def read_state(self) -> ScreenState:
        state = self.page.evaluate(READ_SCRIPT.replace("readVersionState", self.STATE_SCRIPT))
        return msgspec.json.decode(state, type=ScreenState)

    def press_keys(self, purpose: str, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.key_counts[purpose] += count_keys(keys)

    def insert_text(self, purpose: str, text: str, key_count: int) -> None:
        """Replace the focused input's text in one event, which stands for `key_count` keystrokes."""
        self.page.evaluate("document.activeElement.select()")
        self.page.keyboard.insert_text(text)
        self.key_counts[purpose] += key_count

    def iter_moves(self, state: ScreenState, position: Position) -> Iterator[tuple[list[str], Position]]:
        """Yield the keys of each move from `position`, and the position that it reaches."""
        index = position.word_index
        last_index = len(state.words) - 1
        targets = {"Home": 0, "End": last_index}
        targets["ArrowUp"] = self._find_vertical_neighbour(state, index, -1)
        targets["ArrowDown"] = self._find_vertical_neighbour(state, index, 1)
        if not state.columns:
            targets |= {"ArrowLeft": max(index - 1, 0), "ArrowRight": min(index + 1, last_index)}
        for key, target_index in targets.items():
            yield [key], Position(target_index, position.layer)
        if state.stops:

            def get_order(other: Position) -> tuple[int, int, int]:
                column = state.columns.index(other.layer) if state.columns and not other.source_id else 0
                return other.word_index, other.source_id, column

            later = [stop for stop in state.stops if get_order(stop) > get_order(position)]
            earlier = [stop for stop in state.stops if get_order(stop) < get_order(position)]
            yield ["Space"], (later or state.stops)[0]
            yield ["Shift+Space"], (earlier or state.stops)[-1]

    @staticmethod
    def _find_vertical_neighbour(state: ScreenState, index: int, direction: int) -> int:
        origin = state.words[index]
        distances = [
            (abs(word.top - origin.top), abs(word.centre - origin.centre), other_index)
            for other_index, word in enumerate(state.words)
            if direction * (word.top - origin.top) > 0
        ]
        return min(distances)[-1] if distances else index

    def find_path(self, state: ScreenState, is_goal: Callable[[Position], bool]) -> tuple[list[str], Position]:
        """Return the fewest keys that reach a goal, and that position. Ties go to the earliest word."""
        queue = [(0, state.position, [])]
        visited = set()
        while True:
            key_count, position, keys = heapq.heappop(queue)
            if is_goal(position):
                return keys, position
            if position not in visited:
                visited.add(position)
                for move_keys, target in self.iter_moves(state, position):
                    heapq.heappush(queue, (key_count + count_keys(move_keys), target, keys + move_keys))

    def move_cursor(self, state: ScreenState, is_goal: Callable[[Position], bool]) -> ScreenState:
        """Move to a goal, outside any mode. A late suggestion can add a stop, and then the path is planned again."""
        while state.mode or not is_goal(state.position):
            keys, _position = self.find_path(state, is_goal)
            self.press_keys("moves", *keys or ["Escape"])
            state = self.read_state()
        return state

    def move_to_word(self, state: ScreenState, word_index: int) -> ScreenState:
        return self.move_cursor(state, lambda position: position.word_index == word_index and not position.source_id)

    def correct_sentence(self, list_errors: Callable[[ScreenState], list[Error]]) -> None:
        """Correct the nearest of `list_errors` until there is none, then validate. Its order within a word is kept."""
        state = self.read_state()
        for _step in range(MAX_STEPS_PER_WORD * len(state.words)):
            errors = {error.word_index: error for error in reversed(list_errors(state))}
            if not errors:
                break
            _keys, position = self.find_path(state, lambda position, errors=errors: position.word_index in errors)
            error = errors[position.word_index]
            self.error_counts[error.layer] += 1
            self.correct_error(state, error)
            state = self.read_state()
        assert not list_errors(state), list_errors(state)
        self.press_keys("validation", *["Enter"] * (2 if state.mode else 1))
        self.page.wait_for_function(
            "(id) => !location.pathname.includes(`/${id}/`) || notice.dataset.state === 'finished'",
            arg=state.sentence_id,
            polling=50,
        )

    def correct_error(self, state: ScreenState, error: Error) -> None:
        if error.layer == "sense":
            self.correct_sense(state, error)
        elif error.layer == "tag":
            self.move_to_word(state, error.word_index)
            self.press_keys("tag", next(key for key, tag in self.setup["tags"].items() if tag in error.gold_values))
        else:
            self.correct_text(state, error)

    @abstractmethod
    def correct_text(self, state: ScreenState, error: Error) -> None:
        """Correct a lemma, features or a gloss."""

    @abstractmethod
    def wait_for_usage(self) -> None:
        """Wait until the list has the values that the current word has elsewhere."""

    @abstractmethod
    def plan_choice(self, choices: Sequence[str | int], gold_values: Sequence[str | int]) -> list[str]:
        """Return the keys that select one of `gold_values` among `choices`, or [] if none can."""

    @abstractmethod
    def plan_source_move(self, start_index: int, target_index: int) -> list[str]:
        """Return the keys that move the cursor between two source words in the "link" mode."""

    def correct_sense(self, state: ScreenState, error: Error) -> None:
        """Choose the sense in the list, or else link the word to a source word that has it, or else search for it."""
        state = self.move_to_word(state, error.word_index)
        if not self.plan_choice(state.choices, error.gold_values):
            # The list gains the senses that the lemma has elsewhere.
            self.wait_for_usage()
            state = self.read_state()
        if keys := self.plan_choice(state.choices, error.gold_values):
            self.press_keys("sense", *keys)
        elif not self._link_to_sense(state, error):
            self._search_sense(error)

    def _link_to_sense(self, state: ScreenState, error: Error) -> bool:
        """Return whether a new link has brought the gold sense, which no other word has."""
        free_senses = set(error.gold_values) - {word.values["sense"] for word in state.words}
        target_index = next((index for index, word in enumerate(state.source) if word.sense in free_senses), None)
        if target_index is None:
            return False
        self.press_keys("sense", "Shift+K")
        start_index = self.page.evaluate("[...source.children].indexOf(source.querySelector('.cursor'))")
        self.press_keys("sense", *self.plan_source_move(start_index, target_index), "Enter")
        return self.read_state().words[error.word_index].values["sense"] in error.gold_values

    def _fetch_senses(self, text: str) -> dict:
        url = self.page.evaluate("location.origin") + f"/api/corpora/{self.setup['corpus']}/senses/"
        return self.page.request.get(url, params={"q": text}).json()

    def sort_search_results(self, synset_ids: list[str]) -> list[str]:
        """Return the results of a search in the order in which the screen lists them."""
        return synset_ids

    def plan_search_submission(self, text: str) -> list[str]:
        """Return the keys between the search `text` and the digit of a result."""
        return ["Enter"]

    def _search_sense(self, error: Error) -> None:
        """Type the shortest start of one of the sense's English lemmas that lists it, or else its id."""
        synset_id = error.gold_values[0]
        lemmas = self._fetch_senses(synset_id)["senses"][synset_id]["name"].lower().split(", ")
        prefixes = sorted({lemma[:length] for lemma in lemmas for length in range(2, len(lemma) + 1)})
        for text in [*sorted(prefixes, key=len), synset_id]:
            results = self.sort_search_results(self._fetch_senses(text)["values"])
            if keys := self.plan_choice(results[:DIGIT_KEY_COUNT], error.gold_values):
                break
        self.press_keys("sense search", "/")
        self.insert_text("sense search", text, len(text))
        self.press_keys("sense search", *self.plan_search_submission(text), *keys)
        # The digit takes effect when the search has returned.
        while self.read_state().words[error.word_index].values["sense"] not in error.gold_values:
            self.page.wait_for_timeout(50)

    def correct_words(self, gold_words: Sequence[tuple[str, str]]) -> None:
        """Split and merge words until they are `gold_words`, each a (form, multiword form or "")."""
        gold_tokens = list_surface_tokens(gold_words)
        for _step in range(MAX_STEPS_PER_WORD * len(gold_words)):
            state = self.read_state()
            tokens = list_surface_tokens([(word.form, word.multiword) for word in state.words])
            for token, gold_token in zip(tokens, gold_tokens, strict=False):
                forms = [state.words[index].form for index in token.word_indices]
                gold_forms = [gold_words[index][0] for index in gold_token.word_indices]
                if forms != gold_forms:
                    break
            else:
                return
            self.error_counts["words"] += 1
            self.move_to_word(state, token.word_indices[0])
            if state.words[token.word_indices[0]].multiword or len(token.form) < len(gold_token.form):
                self.press_keys("words", "Shift+E", *["Tab"] * MERGE_BUTTON_DISTANCE, "Enter")
            elif token.form == gold_token.form:
                self.edit_word(token.form, " ".join(gold_forms))
            else:
                self.edit_word(token.form, f"{gold_token.form} {token.form.removeprefix(gold_token.form)}")
            self.page.wait_for_selector("#edit", state="hidden")
        raise AssertionError(f"The words did not become {gold_words}.")

    def edit_word(self, form: str, text: str) -> None:
        """Split the current word, or make it a multiword, by typing `text` in place of its `form`."""
        self.press_keys("words", "Shift+E")
        is_selected = self.page.evaluate(
            "(({ selectionStart, selectionEnd }) => selectionEnd > selectionStart)(document.activeElement)"
        )
        retyping_count = count_typed_keys(text) + (0 if is_selected else count_keys(["Control+a"]))
        self.insert_text("words", text, min(retyping_count, plan_typing(form, text) + (not is_selected)))
        self.press_keys("words", "Enter")
