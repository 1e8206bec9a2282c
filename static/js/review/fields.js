// The panel's text inputs: one for each free-text layer, and those for a comment, a rare tag and a new sense.
import { advanceCursor, setSense, setTag } from "./actions.js";
import { findWord, getCell, getValue } from "./cells.js";
import { fetchUsage } from "./choices.js";
import { listCompletions, loadVocabulary, rememberValue } from "./completions.js";
import { moveCursor } from "./cursor.js";
import { createElement, getElement, setText, showNotice } from "./dom.js";
import { formatValue } from "./formatting.js";
import { hasUsage, isUnderReview, listLayers } from "./layers.js";
import { appendSpan, EXPRESSION_LEMMA, getLemmaLayer, stripLemmaSpan } from "./lemmas.js";
import { annotateWord, getCurrentWord, state } from "./state.js";

const fieldset = getElement("fields");
// An input's name is its layer, except for the keys of `CHOICE_HANDLERS`.
export const inputsByName = Object.fromEntries([...fieldset.querySelectorAll("input")].map((input) => [input.name, input]));
const completionList = getElement("completions");
// The senses need the panel's height, so beside them an empty input is hidden unless its layer is under review.
const ALWAYS_SHOWN = listLayers((spec) => spec.is_free_text && spec.is_reviewable && (isUnderReview(spec.name) || !isUnderReview("sense")));
// These inputs display no value. Their text is submitted as a key would submit it.
const CHOICE_HANDLERS = {
  tag: submitTypedTag,
  "new-sense": (definition) => setSense(`new:${definition.replaceAll("|", "/")}`),
};
// While an input has the focus: `{ input, tokenId, initialText, usedValues, completions, selectedIndex }`.
// `selectedIndex` is the completion that the arrow keys have selected, or -1.
let activeEdit = null;

export function drawFields() {
  const word = getCurrentWord();
  for (const [name, input] of Object.entries(inputsByName)) {
    if (input === activeEdit?.input) continue;
    input.value = name in CHOICE_HANDLERS ? "" : stripLemmaSpan(name, getValue(word, name));
    input.parentElement.hidden = !input.value && !ALWAYS_SHOWN.includes(name) && name !== getLemmaLayer(word);
    input.dataset.state = getCell(word, name).state ?? "empty";
  }
  const features = getElement("features");
  setText(features.lastElementChild, formatValue("feats", getValue(word, "feats")));
  features.hidden = !getValue(word, "feats") && !ALWAYS_SHOWN.includes("feats");
}

export function openField(name) {
  if (!commitField()) return;
  const input = inputsByName[name];
  if (isUnderReview(name)) moveCursor({ layer: name });
  input.parentElement.hidden = false;
  input.focus();
  input.select();
}

// Whether digits choose among the completions. After anything but small letters they are typed, as in "3SG" or "eat-3SG".
function canChooseByDigit() {
  return Boolean(activeEdit) && activeEdit.input.value !== activeEdit.initialText && /^\p{Ll}+$/u.test(activeEdit.input.value);
}

function drawCompletions() {
  const { input, completions = [], selectedIndex } = activeEdit ?? {};
  completionList.hidden = !completions.length;
  completionList.classList.toggle("numbered", canChooseByDigit());
  completionList.replaceChildren(...completions.map((value, index) => createElement("li",
    { id: `completion-${index}`, role: "option", ariaSelected: index === selectedIndex, dir: "auto" }, value)));
  for (const other of Object.values(inputsByName).filter(({ role }) => role === "combobox")) {
    other.ariaExpanded = other === input && completions.length > 0;
    other.ariaActiveDescendantElement = (other === input && completionList.children[selectedIndex]) || null;
  }
}

function updateCompletions() {
  if (!activeEdit || !hasUsage(activeEdit.input.name) || activeEdit.input.name in CHOICE_HANDLERS) return;
  const { input, tokenId, initialText, usedValues } = activeEdit;
  // The initial text is selected, so it is about to be replaced rather than completed.
  const text = input.value === initialText ? "" : input.value;
  const word = findWord(state.sentence, tokenId) ?? getCurrentWord();
  Object.assign(activeEdit, { completions: listCompletions(input.name, word, text, usedValues), selectedIndex: -1 });
  drawCompletions();
}

async function loadCompletions(edit) {
  const layer = edit.input.name;
  if (layer in CHOICE_HANDLERS || !hasUsage(layer)) return;
  completionList.ariaBusy = true;
  const [usage] = await Promise.allSettled([fetchUsage({ layer }), loadVocabulary(layer)]);
  if (edit !== activeEdit) return;
  edit.usedValues = usage.value?.values.map(({ value }) => value) ?? [];
  completionList.ariaBusy = false;
  if (edit.selectedIndex < 0) updateCompletions();
}

// `text` may be in another case, or be the prefix of exactly one tag.
function submitTypedTag(text) {
  const tags = [...inputsByName.tag.list.options].map((option) => option.value);
  const matches = tags.filter((tag) => tag.toLowerCase().startsWith(text.toLowerCase()));
  const match = matches.find((tag) => tag === text) ?? matches.find((tag) => tag.length === text.length || matches.length === 1);
  if (match) setTag(match);
  else showNotice("no-tag");
}

// Submits the active input's text if it has changed. With `confirmsValue`, as for Enter, an unchanged value is submitted
// too. Returns false, and keeps the input active, if its text is invalid.
export function commitField(confirmsValue = false) {
  if (!activeEdit) return true;
  const { input, tokenId, initialText } = activeEdit;
  if (input.value !== initialText && !input.reportValidity()) return false;
  activeEdit = null;
  const { name } = input;
  const text = input.value.trim();
  const word = findWord(state.sentence, tokenId);
  if (name in CHOICE_HANDLERS) {
    if (text) CHOICE_HANDLERS[name](text);
  } else if (word && (text !== initialText || (confirmsValue && text))) {
    annotateWord(name, name === EXPRESSION_LEMMA ? appendSpan(word, text) : text, word);
  }
  if (text) rememberValue(name, text);
  drawCompletions();
  drawFields();
  return true;
}

fieldset.addEventListener("focusin", ({ target: input }) => {
  if (!input.name || activeEdit?.input === input) return;
  activeEdit = { input, tokenId: getCurrentWord().id, initialText: input.value, usedValues: [], completions: [], selectedIndex: -1 };
  input.parentElement.after(completionList);
  updateCompletions();
  loadCompletions(activeEdit);
});
fieldset.addEventListener("input", updateCompletions);

// Switching to another window, to look something up, leaves the input active.
fieldset.addEventListener("focusout", () => {
  if (document.hasFocus()) commitField();
});
addEventListener("pagehide", () => commitField());

// Submits `text`, or else what is typed. In a layer under review, the cursor then moves on as it does after a tag.
function submitField(text = activeEdit.input.value) {
  const { input } = activeEdit;
  input.value = text;
  if (!commitField(true)) return;
  getElement("target").focus();
  if (isUnderReview(input.name) && !(input.name in CHOICE_HANDLERS)) advanceCursor();
}

function cancelField() {
  activeEdit.input.value = activeEdit.initialText;
  commitField();
  getElement("target").focus();
}

function moveCompletionCursor(step) {
  activeEdit.selectedIndex = Math.max(-1, Math.min(activeEdit.selectedIndex + step, activeEdit.completions.length - 1));
  drawCompletions();
}

// Enter keeps the typed text unless a completion has been selected. Tab takes the first one.
function getFieldCommand({ key, shiftKey }) {
  const { completions, selectedIndex } = activeEdit;
  if (key === "Enter") return () => submitField(completions[selectedIndex]);
  if (key === "Escape") return cancelField;
  if (canChooseByDigit() && /^\d$/.test(key) && completions[key - 1]) return () => submitField(completions[key - 1]);
  if (!completions.length || shiftKey) return undefined;
  // Tab must not annotate for someone who only passes through the inputs with it.
  if (key === "Tab" && activeEdit.input.value !== activeEdit.initialText) return () => submitField(completions[Math.max(selectedIndex, 0)]);
  return { ArrowDown: () => moveCompletionCursor(1), ArrowUp: () => moveCompletionCursor(-1) }[key];
}

fieldset.addEventListener("keydown", (event) => {
  const command = activeEdit && !event.isComposing && getFieldCommand(event);
  if (!command) return;
  event.preventDefault();
  command();
});

// The input keeps the focus, since losing it would submit the typed text first.
completionList.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (activeEdit && event.target.matches("li")) submitField(event.target.textContent);
});

// A special character is inserted at the caret, so pressing its button must not move the focus.
document.addEventListener("mousedown", (event) => {
  const character = event.target.dataset?.character;
  if (!character) return;
  event.preventDefault();
  const input = document.activeElement;
  input.setRangeText?.(character, input.selectionStart, input.selectionEnd, "end");
});
