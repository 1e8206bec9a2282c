// Maps key presses and clicks to commands.
import { selectChoice, selectNoValue, setSense, setTag, validateSentence } from "./actions.js";
import { getValue } from "./cells.js";
import { redoLastChange, retryWrite, undoLastChange } from "./changes.js";
import { canChooseResult, clearSearch, getFirstKeyedIndex, listDisplayedSenses, turnChoicePage } from "./choices.js";
import { openConflict } from "./conflicts.js";
import { getActiveLayer, getActiveSourceWord, goToDoubtfulItem, moveCursor, moveToAdjacentLayer } from "./cursor.js";
import { openEditDialog, openHistory, openOccurrences, openSimilarWords } from "./dialogs.js";
import { getElement, setup, showError } from "./dom.js";
import { getFeatureCommand, startFeatureMode } from "./features.js";
import { commitField, inputsByName, openField } from "./fields.js";
import { isGuarded } from "./guard.js";
import { getLabelledIndex, selectLabelPage } from "./jump-labels.js";
import { getKeyName, getMovedIndex } from "./keyboard.js";
import { isUnderReview, LAYER_KEYS } from "./layers.js";
import { getLemmaLayer } from "./lemmas.js";
import { getEventWordIndex } from "./link-paths.js";
import { goToNextSentence, goToPreviousSentence } from "./navigation.js";
import { getSelectionCommand, removeLinks, setMode, startLinkMode, startSpanMode, toggleLink, toggleSpanWord } from "./selection.js";
import { toggleTranslation } from "./sense-details.js";
import { annotateWord, getCurrentWord, isTranslation, state } from "./state.js";
import { toggleViewOption, viewOptions } from "./view-options.js";

// By the names that `setup.commands` and `data-command` use. Each text input has a command that opens it.
const COMMANDS = {
  ...Object.fromEntries(Object.keys(inputsByName).map((name) => [name, () => openField(name)])),
  lemma: () => openField(getLemmaLayer(getCurrentWord()) || "lemma"),
  feats: startFeatureMode,
  validate: validateSentence,
  skip: goToNextSentence,
  back: goToPreviousSentence,
  undo: undoLastChange,
  redo: redoLastChange,
  retry: retryWrite,
  doubt: () => goToDoubtfulItem(1),
  "doubt-back": () => goToDoubtfulItem(-1),
  jump: startJumpMode,
  "next-choices": () => turnChoicePage(1),
  "previous-choices": () => turnChoicePage(-1),
  table: () => toggleViewOption("table"),
  transposition: () => toggleViewOption("transposition"),
  details: () => toggleViewOption("details"),
  translate: () => toggleTranslation(listDisplayedSenses()),
  flag: () => annotateWord("flag", getValue(getCurrentWord(), "flag") ? "" : "1"),
  search: startSearch,
  "no-value": selectNoValue,
  "bad-translation": () => setSense("bad-translation"),
  "wrong-source": () => setSense("wrong-source"),
  span: startSpanMode,
  link: startLinkMode,
  unlink: removeLinks,
  similar: openSimilarWords,
  occurrences: openOccurrences,
  history: openHistory,
  edit: openEditDialog,
  conflict: openConflict,
  help: () => getElement("help").showModal(),
};
// The commands that can annotate and then go to the next sentence, where a second press would annotate again.
const ADVANCING_COMMANDS = ["validate", "no-value", "bad-translation", "wrong-source"];
// The commands that keep the cursor on an unprojected sense. The others act on its likeliest word.
const UNPROJECTED_COMMANDS = ["no-value", "doubt", "doubt-back", "next-choices", "previous-choices", "details", "translate", "help"];
// The commands that end the "features" mode and then run.
const FEATURE_EXIT_COMMANDS = ["doubt", "doubt-back", "jump", "undo", "redo"];

const target = getElement("target");
const isChoiceKey = (keyName) => /^[1-9]$/.test(keyName);
const runCommand = (command) => Promise.resolve(command()).catch(showError);

function startJumpMode() {
  selectLabelPage();
  setMode("jump");
}

function startSearch() {
  moveCursor({ layer: "sense" });
  getElement("search").q.select();
}

function runNamedCommand(name) {
  if (getActiveSourceWord() && !UNPROJECTED_COMMANDS.includes(name)) moveCursor({});
  return COMMANDS[name]();
}

// Returns the command that ends the current mode and then runs `command`.
function afterMode(command) {
  return () => {
    setMode("");
    return command?.();
  };
}

// In the table, ← and → move among the layers of a word, and the other keys keep the layer.
function getMoveCommand(keyName) {
  const layerStep = viewOptions.table && { ArrowRight: 1, ArrowLeft: -1 }[keyName];
  if (layerStep) return () => moveToAdjacentLayer(target.dir === "rtl" ? -layerStep : layerStep);
  const wordIndex = getMovedIndex(keyName, target, state.wordIndex);
  return wordIndex === undefined ? undefined : () => moveCursor({ wordIndex, layer: viewOptions.table && getActiveLayer() });
}

function getLabelCommand(keyName) {
  const wordIndex = getLabelledIndex(keyName);
  return wordIndex === undefined ? undefined : () => moveCursor({ wordIndex });
}

function getChoiceCommand(keyName) {
  return isChoiceKey(keyName) ? () => selectChoice(getFirstKeyedIndex() + Number(keyName) - 1) : undefined;
}

function getJumpModeCommand(keyName) {
  if (setup.commands[keyName] === "jump") return startJumpMode;
  return keyName.length === 1 || ["Escape", "Enter", "Space"].includes(keyName) ? afterMode(getLabelCommand(keyName)) : undefined;
}

function getFeatureModeCommand(keyName) {
  const name = setup.commands[keyName];
  const command = getFeatureCommand(keyName) ?? getChoiceCommand(keyName);
  if (command) return command;
  if (name === "no-value") return selectNoValue;
  if (FEATURE_EXIT_COMMANDS.includes(name)) return afterMode(COMMANDS[name]);
  if (["Escape", "Enter"].includes(keyName)) return afterMode();
  const moveCommand = getMoveCommand(keyName);
  return moveCommand && afterMode(moveCommand);
}

function getKeyCommand(keyName) {
  if (state.mode === "jump") return getJumpModeCommand(keyName);
  if (state.mode === "features") return getFeatureModeCommand(keyName);
  if (state.mode) return getSelectionCommand(keyName);
  const name = setup.commands[keyName] ?? LAYER_KEYS[keyName];
  if (name) return () => runNamedCommand(name);
  if (keyName in setup.tags) return () => setTag(setup.tags[keyName]);
  return getMoveCommand(keyName) ?? getChoiceCommand(keyName) ?? getLabelCommand(keyName);
}

// A key that is held down, or pressed before its sentence is displayed, must not annotate words that nobody has seen.
function isKeyAllowed(keyName, isRepeat) {
  const canAdvance = ADVANCING_COMMANDS.includes(setup.commands[keyName]) || keyName in setup.tags || isChoiceKey(keyName);
  if (canAdvance && state.mode !== "jump" && isGuarded()) return false;
  if (isRepeat) return keyName.startsWith("Arrow") && !state.isBusy;
  return keyName.startsWith("Ctrl+") || !state.isBusy;
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const keyName = getKeyName(event);
  if (keyName === "Escape") clearSearch();
  // By character and not by position: on AZERTY the digit row types accented letters.
  if (event.target.matches("#search input") && isChoiceKey(event.key) && canChooseResult()) {
    event.preventDefault();
    target.focus();
    runCommand(getChoiceCommand(event.key));
    return;
  }
  if (event.target.matches("input, select")) {
    if (keyName === "Escape") target.focus();
    return;
  }
  // A control that was reached with Tab keeps its own keys.
  if (event.target.matches("button, a") && ["Enter", "Space"].includes(keyName)) return;
  const command = getKeyCommand(keyName);
  if (!command) return;
  event.preventDefault();
  if (isKeyAllowed(keyName, event.repeat)) runCommand(command);
});

function getButtonCommand({ command, tag, choice }) {
  if (command) return () => runNamedCommand(command);
  if (tag) return () => setTag(tag);
  if (choice) return () => selectChoice(Number(choice));
  return undefined;
}

document.addEventListener("click", (event) => {
  const buttonData = event.target.closest("button")?.dataset ?? {};
  const command = getButtonCommand(buttonData);
  if (!command || (state.isBusy && buttonData.command !== "help")) return;
  event.target.closest(":popover-open")?.hidePopover();
  target.focus();
  const isDoubleClick = event.detail > 1;
  if (buttonData.command === "validate" && (isGuarded() || isDoubleClick)) return;
  // In the "features" mode, the list holds feature sets.
  if (state.mode && !(state.mode === "features" && buttonData.choice)) setMode("");
  runCommand(command);
});

// When a menu closes, the focus returns to the sentence. On the menu's button, Enter and Space would open it again.
for (const menu of document.querySelectorAll("[popover]")) {
  menu.addEventListener("beforetoggle", ({ newState }) => {
    const hasFocus = menu.contains(document.activeElement) || document.activeElement.popoverTargetElement === menu;
    if (newState === "closed" && hasFocus) target.focus();
  });
}

target.addEventListener("click", (event) => {
  const wordIndex = getEventWordIndex(event);
  if (wordIndex < 0 || !commitField()) return;
  if (state.mode === "span" || (event.shiftKey && isUnderReview("sense"))) {
    toggleSpanWord(wordIndex);
    return;
  }
  if (state.mode && state.mode !== "link") setMode("");
  moveCursor({ wordIndex, layer: event.target.closest(".cell")?.dataset.layer });
});

getElement("source").addEventListener("click", (event) => {
  const sourceIndex = getEventWordIndex(event);
  if (sourceIndex >= 0) {
    if (isTranslation()) toggleLink(sourceIndex);
    else moveCursor({ wordIndex: sourceIndex });
  }
  target.focus();
});
