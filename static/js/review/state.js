// The screen's state: the sentence as the server last sent it, overlaid with the annotations that it has not yet applied.
import * as outbox from "../outbox.js";
import { findWord, getCell, getValue, isUnreviewed } from "./cells.js";
import { setup, showNotice } from "./dom.js";
import { suggestExpressionLemmas } from "./lemmas.js";
import { clearOtherMarks } from "./passes.js";
import { reprojectSenses } from "./reprojection.js";

// Emits "change" once for any number of synchronous updates, so that a key press causes one redraw.
export const events = new EventTarget();
// By sense label, the name, definition and example of every sense that the page has received.
export const senseDescriptions = { ...setup.senses };
export const state = {
  // The sentence as the server sent it, and as it is displayed.
  savedSentence: null,
  sentence: null,
  wordIndex: 0,
  // "link" or "span" while `cursorIndex` selects source or target words for the current word, "jump" until a word's
  // label is pressed, "features" in the feature picker, and otherwise "".
  mode: "",
  cursorIndex: 0,
  // Whether keys are ignored until the server responds.
  isBusy: false,
};
// Whether every annotation is a curator's decision.
export const isAdjudicating = setup.may.decide && setup.queue.queue === "disputed";
let isChangeScheduled = false;

export const getCurrentWord = () => state.sentence.words[state.wordIndex];
export const isTranslation = () => state.sentence.source_kind === "source";

function scheduleChangeEvent() {
  if (isChangeScheduled) return;
  isChangeScheduled = true;
  queueMicrotask(() => {
    isChangeScheduled = false;
    events.dispatchEvent(new Event("change"));
  });
}

function applySubmission(sentence, submission) {
  sentence.version = Math.max(sentence.version, submission.version + 1);
  for (const { token, layer, value } of submission.replies) {
    const word = findWord(sentence, token);
    if (word) word.cells[layer] = { ...getCell(word, layer), value, state: "judged", doubtful: false };
  }
}

// Assigns `changes` to `state`, and derives the displayed sentence again.
export function updateState(changes = {}) {
  Object.assign(state, changes);
  const sentence = structuredClone(state.savedSentence);
  for (const entry of outbox.getOverlayEntries(state.savedSentence)) applySubmission(sentence, entry.submission);
  reprojectSenses(sentence);
  suggestExpressionLemmas(sentence);
  clearOtherMarks(sentence);
  Object.assign(senseDescriptions, sentence.senses);
  state.sentence = sentence;
  state.wordIndex = Math.min(state.wordIndex, sentence.words.length - 1);
  scheduleChangeEvent();
}

const hasOption = (cell, origin, value) => cell.options?.some((option) => option.origin === origin && option.value === value);
const hasComputedValue = (cell) => ["model", "answer"].some((origin) => hasOption(cell, origin, cell.value ?? ""));
export const foldForm = (form) => form.toLowerCase();

// Whether an annotation has changed a value of the word, or the answer that it displays has been withdrawn.
function hasNewAnswer(oldWord, newWord) {
  return Object.keys({ ...oldWord.cells, ...newWord.cells }).some((layer) => {
    const [oldCell, newCell] = [oldWord, newWord].map((word) => getCell(word, layer));
    if (![oldCell, newCell].every(isUnreviewed)) return oldCell.value !== newCell.value;
    return hasOption(oldCell, "answer", oldCell.value) && !hasOption(newCell, "answer", oldCell.value);
  });
}

// Copies the suggestions from `oldSentence` to `newSentence`: a retraining must not change what is being read. They do
// change on a word with a new answer, on its later occurrences, and on the words whose form is in `answeredForms`.
function keepSuggestions(oldSentence, newSentence, answeredForms) {
  const changedForms = new Set(answeredForms);
  for (const newWord of newSentence.words) {
    const oldWord = findWord(oldSentence, newWord.id);
    if (!oldWord) continue;
    if (hasNewAnswer(oldWord, newWord)) changedForms.add(foldForm(newWord.form));
    const hasSameLinks = getValue(oldWord, "links") === getValue(newWord, "links");
    if (hasSameLinks && changedForms.has(foldForm(newWord.form))) continue;
    if (oldWord.sense_inputs && newWord.sense_inputs && oldSentence.text_version === newSentence.text_version) {
      newWord.sense_inputs.predicted = oldWord.sense_inputs.predicted;
      newWord.sense_inputs.overridden = oldWord.sense_inputs.overridden;
    }
    if (!hasSameLinks) continue;
    for (const [layer, oldCell] of Object.entries(oldWord.cells)) {
      const cells = [oldCell, getCell(newWord, layer)];
      if (cells.every(isUnreviewed) && cells.some(hasComputedValue)) newWord.cells[layer] = oldCell;
    }
  }
}

// Responses can arrive out of order.
export const isOlderCopy = (sentence, other) => sentence.text_version < other.text_version || sentence.version < other.version;

// Replaces the current sentence with a newer copy. `answeredForms` have just been corrected in another sentence.
export function refreshSentence(sentence, answeredForms = []) {
  const { savedSentence } = state;
  if (sentence.id !== savedSentence.id || isOlderCopy(sentence, savedSentence)) return;
  keepSuggestions(savedSentence, sentence, answeredForms);
  const newIndex = sentence.words.findIndex((word) => word.id === getCurrentWord().id);
  updateState({
    savedSentence: { surroundings: savedSentence.surroundings, ...sentence },
    wordIndex: newIndex < 0 ? state.wordIndex : newIndex,
  });
}

// Returns one item of a submission's `replies`: `value`, with the value that is displayed for it.
export const buildAnnotation = (word, layer, value) => ({ token: word.id, layer, value, shown: getValue(word, layer) });

// Adds `annotations` to the outbox, and returns whether they were stored. `isFinal` marks a curator's decision.
// `isLeaving` means that the reviewer goes to another sentence, and needs no updated copy of this one.
export function submitAnnotations(annotations, { isFinal = false, sentence = state.sentence, isLeaving = false } = {}) {
  if (!setup.may.judge) return false;
  const { id, corpus, text_version, version } = sentence;
  const submission = { sentence: id, text_version, version, replies: annotations, final: isFinal };
  const forms = Object.fromEntries(sentence.words.map((word) => [word.id, word.form]));
  try {
    outbox.addEntry({ corpus, forms, leaving: isLeaving, submission });
  } catch {
    showNotice("full");
    return false;
  }
  return true;
}

// Submits `value` for one layer of `word`, together with `confirmations`. Returns whether they were stored.
export function annotateWord(layer, value, word = getCurrentWord(), confirmations = []) {
  const cell = getCell(word, layer);
  if (cell.settled && !setup.may.decide && value !== getValue(word, layer)) showNotice("settled");
  const isFinal = setup.may.decide && (isAdjudicating || Boolean(cell.settled) || cell.state === "disputed");
  return submitAnnotations([buildAnnotation(word, layer, value), ...confirmations], { isFinal });
}

outbox.events.addEventListener("saved", ({ detail }) => refreshSentence(detail));
outbox.events.addEventListener("change", () => updateState());
