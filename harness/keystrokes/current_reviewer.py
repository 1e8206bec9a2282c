"""A simulated reviewer for the review screen of this checkout."""

import re
from collections.abc import Iterator, Sequence

from corpora.core.features import split_bundle
from harness.keystrokes.reviewer import DIGIT_KEY_COUNT, Reviewer, count_typed_keys, get_letter_key, plan_typing
from harness.keystrokes.screen_state import Error, Position, ScreenState

IMPORT_SCRIPT = """const scriptUrl = document.querySelector("script[src*='review/main']").src;
    const importModule = (name) => import(new URL(name, scriptUrl));"""
# Returns the rank of `text` among the completions of each of its prefixes, or -1.
RANK_COMPLETIONS_SCRIPT = f"""async ([layer, text]) => {{
    {IMPORT_SCRIPT}
    const {{ listCompletions }} = await importModule("completions.js");
    const {{ getCurrentWord }} = await importModule("state.js");
    const list = document.getElementById("completions");
    while (list.ariaBusy !== "false") await new Promise((resolve) => setTimeout(resolve, 20));
    const usedValues = [...list.children].map((node) => node.textContent);
    const complete = (length) => listCompletions(layer, getCurrentWord(), text.slice(0, length), usedValues);
    return Array.from(text, (_, length) => complete(length).indexOf(text));
}}"""
LIST_FEATURE_SETS_SCRIPT = f"""async (wordIndex) => {{
    {IMPORT_SCRIPT}
    const {{ state }} = await importModule("state.js");
    return (await importModule("feature-sets.js")).listFeatureSets(state.sentence.words[wordIndex]);
}}"""
READ_TAG_SCRIPT = f"""async () => {{
    {IMPORT_SCRIPT}
    return (await importModule("state.js")).getCurrentWord().cells.tag?.value;
}}"""
WAIT_FOR_LOOKUP_SCRIPT = f"""async (name) => {{
    {IMPORT_SCRIPT}
    const choices = await importModule("choices.js");
    while (!choices.lookups[name]) await new Promise((resolve) => setTimeout(resolve, 20));
}}"""
# Nobody would read further down the list.
MAX_CHOICE_PAGES = 3


def plan_completion_keys(rank: int, typed_text: str) -> list[str]:
    if typed_text.isalpha() and typed_text.islower():
        return [str(rank + 1)]
    return ["Tab"] if rank == 0 and typed_text else [*["ArrowDown"] * (rank + 1), "Enter"]


class CurrentReviewer(Reviewer):
    """It also jumps to words, assigns unprojected senses, picks features, and chooses runners-up and completions."""

    STATE_SCRIPT = """async (importModule) => {
        const { state } = await importModule("state.js");
        const cursor = await importModule("cursor.js");
        const { listChoices } = await importModule("choices.js");
        const { viewOptions } = await importModule("view-options.js");
        const { sentence, wordIndex, mode } = state;
        const layer = cursor.getActiveLayer();
        const getChoice = ({ tokenId, value }) => {
            if (tokenId) return sentence.words.findIndex(({ id }) => id === tokenId);
            return layer === "sense" ? value.split("|")[0] : value;
        };
        return {
            sentence,
            position: [wordIndex, layer, cursor.getActiveSourceWord()?.id ?? 0],
            stops: cursor.listStops().map((stop) => [stop.wordIndex, stop.layer ?? layer, stop.sourceId ?? 0]),
            columns: viewOptions.table ? cursor.listCursorLayers() : [],
            choices: listChoices().map(getChoice),
            mode,
        };
    }"""

    def wait_for_usage(self) -> None:
        self.page.evaluate(WAIT_FOR_LOOKUP_SCRIPT, "usage")

    def iter_moves(self, state: ScreenState, position: Position) -> Iterator[tuple[list[str], Position]]:
        yield from super().iter_moves(state, position)
        if columns := state.columns:
            for key, step in (("ArrowRight", 1), ("ArrowLeft", -1)):
                yield (
                    [key],
                    Position(position.word_index, columns[(columns.index(position.layer) + step) % len(columns)]),
                )
        for index, word in enumerate(state.words):
            if word.label:
                is_direct = word.label.islower() and not self.setup["tags"]
                layer = next((column for column in columns if column in word.doubtful_layers), position.layer)
                yield [","] * (not is_direct) + [get_letter_key(word.label)], Position(index, layer)

    def plan_choice(self, choices: Sequence[str | int], gold_values: Sequence[str | int]) -> list[str]:
        for index, value in enumerate(choices[: MAX_CHOICE_PAGES * DIGIT_KEY_COUNT]):
            if value in gold_values:
                page_index, digit_index = divmod(index, DIGIT_KEY_COUNT)
                return [*["PageDown"] * page_index, str(digit_index + 1)]
        return []

    def plan_source_move(self, start_index: int, target_index: int) -> list[str]:
        label = self.page.evaluate("(index) => source.children[index].dataset.label", target_index)
        return [get_letter_key(label)] if target_index != start_index else []

    def sort_search_results(self, synset_ids: list[str]) -> list[str]:
        tag = self.page.evaluate(READ_TAG_SCRIPT)
        scores = self.setup["head_scores"].get(tag, {})
        return sorted(synset_ids, key=lambda synset_id: -scores.get(synset_id[-1], 0))

    def plan_search_submission(self, text: str) -> list[str]:
        if not re.fullmatch(r"[a-z][a-z '-]+", text):
            return ["Enter"]
        self.page.evaluate(WAIT_FOR_LOOKUP_SCRIPT, "resultsText")
        return []

    def correct_sense(self, state: ScreenState, error: Error) -> None:
        """If the sense is an unprojected one that the word's own list lacks, assign it from the source."""
        source_ids = {word.id for word in state.source if word.sense in error.gold_values}
        source_ids &= {stop.source_id for stop in state.stops}
        is_listed = not set(error.gold_values).isdisjoint(state.words[error.word_index].options["sense"])
        if not source_ids or (is_listed and state.position.source_id not in source_ids):
            super().correct_sense(state, error)
            return
        state = self.move_cursor(state, lambda position: position.source_id in source_ids)
        self.press_keys("sense", *self.plan_choice(state.choices, [error.word_index]))

    def correct_text(self, state: ScreenState, error: Error) -> None:
        [text] = error.gold_values
        word = state.words[error.word_index]
        choices = word.options[error.layer]
        if error.layer == "feats":
            choices = list(dict.fromkeys(choices + self.page.evaluate(LIST_FEATURE_SETS_SCRIPT, error.word_index)))
        if not text or self.plan_choice(choices, [text]):
            state = self.move_cursor(state, lambda position: position == Position(error.word_index, error.layer))
            if keys := self.plan_choice(state.choices, [text]) if text else ["0"]:
                self.press_keys(error.layer, *keys)
                return
        self.move_to_word(state, error.word_index)
        if error.layer == "feats":
            self._pick_features(error.word_index, text)
        else:
            self._type_value(error.layer, word.values[error.layer], text)

    def _get_layer_key(self, layer: str) -> str:
        letter = next(key for key, command in self.setup["commands"].items() if command == layer)
        return get_letter_key(letter if letter.lower() in self.setup["tags"] else letter.lower())

    def _type_value(self, layer: str, old_text: str, text: str) -> None:
        self.press_keys(layer, self._get_layer_key(layer))
        # Each is (keystrokes of the typed text, that text, the keys that follow).
        plans = [(plan_typing(old_text, text), text, ["Enter"])]
        for length, rank in enumerate(self.page.evaluate(RANK_COMPLETIONS_SCRIPT, [layer, text])):
            prefix = text[:length].lower()
            if rank >= 0 and (not prefix or prefix != old_text):
                plans.append((count_typed_keys(prefix), prefix, plan_completion_keys(rank, prefix)))
        key_count, typed_text, keys = min(plans, key=lambda plan: plan[0] + len(plan[2]))
        if typed_text:
            self.insert_text(layer, typed_text, key_count)
        self.press_keys(layer, *keys)

    def _pick_features(self, word_index: int, bundle: str) -> None:
        """Set one feature after another, until the list has `bundle` or the word does."""
        self.press_keys("feats", self._get_layer_key("feats"))
        while (state := self.read_state()).words[word_index].values["feats"] != bundle:
            if keys := self.plan_choice(state.choices, [bundle]):
                self.press_keys("feats", *keys)
                return
            current_features = split_bundle(state.words[word_index].values["feats"])
            gold_features = split_bundle(bundle)
            # Picking a feature that the word has removes it.
            missing_features = [feature for feature in gold_features if feature not in current_features]
            extra_features = [feature for feature in current_features if feature not in gold_features]
            self.press_keys(
                "feats", *self._plan_feature_keys((missing_features + extra_features)[0], not missing_features)
            )

    def _plan_feature_keys(self, feature: str, is_removal: bool) -> list[str]:
        name, _separator, values = feature.partition("=")
        shortcut = next(shortcut for shortcut in self.setup["features"] if shortcut["name"] == name)
        value_keys = {value["name"]: value["key"] for value in shortcut["values"]}
        keys = []
        for index, value in enumerate(values.split(",")):
            keys.append(get_letter_key(shortcut["key"]))
            if len(value_keys) > 1:
                has_shift = "," in values and (index or is_removal)
                keys.append(get_letter_key(value_keys[value].upper() if has_shift else value_keys[value]))
        return keys
