// The conflict dialog. Rejected entries stay in the outbox until their author has seen both versions and chosen.
import { fetchSentence } from "../api.js";
import * as outbox from "../outbox.js";
import { findWord, getValue } from "./cells.js";
import { createElement, getElement, ignoreError, setText, setup } from "./dom.js";
import { formatValue } from "./formatting.js";
import { discardPrefetched } from "./navigation.js";
import { refreshSentence, senseDescriptions, submitAnnotations } from "./state.js";

const dialog = getElement("conflict");
const tableBody = dialog.querySelector("tbody");
// What the dialog displays: `{ sentence, entries, items }`.
let conflict = null;

// Returns the last annotation of `entries` on each word and layer, with the value that was displayed before the first.
function mergeAnnotations(entries) {
  const items = new Map();
  for (const { submission, forms } of entries) {
    for (const annotation of submission.replies) {
      const key = `${annotation.token}:${annotation.layer}`;
      const shown = items.get(key)?.annotation.shown ?? annotation.shown;
      items.set(key, { annotation: { ...annotation, shown }, form: forms[annotation.token], isFinal: submission.final });
    }
  }
  return [...items.values()];
}

// Returns `item` with its `savedValue` in `sentence`, its `checkbox`, and a `row` if the reviewer needs to see it.
function compareWithSaved(item, sentence) {
  const { annotation: { token, layer, value, shown }, form } = item;
  const word = sentence.retired ? undefined : findWord(sentence, token);
  const savedValue = word && getValue(word, layer);
  const isCorrection = value !== shown;
  // Confirming an outdated value must not revert a correction that was made elsewhere.
  const checked = Boolean(word) && (isCorrection || savedValue === value);
  const checkbox = createElement("input", { type: "checkbox", ariaLabel: form, disabled: !word, checked });
  const savedText = word ? formatValue(layer, savedValue, sentence) : tableBody.dataset.gone;
  const contents = [checkbox, form, setup.names[layer], formatValue(layer, value, sentence), savedText];
  const cells = contents.map((content) => createElement("td", { dir: "auto" }, content));
  const isVisible = isCorrection || (word && savedValue !== value);
  return { ...item, savedValue, checkbox, row: isVisible && createElement("tr", {}, ...cells) };
}

// A sentence that has been deleted is returned without words.
async function fetchSavedSentence(id) {
  try {
    return await fetchSentence(id);
  } catch (error) {
    if (error.status !== 404) throw error;
    return { id, words: [], source: [], text: "" };
  }
}

// Opens the dialog on the first rejected entry, if there is one.
export async function openConflict() {
  const rejectedEntry = outbox.listEntries().find((entry) => entry.refusal);
  if (!rejectedEntry || dialog.open) return;
  const sentence = await fetchSavedSentence(rejectedEntry.submission.sentence);
  Object.assign(senseDescriptions, sentence.senses);
  const entries = outbox.listSentenceEntries(sentence.id);
  const items = mergeAnnotations(entries).map((item) => compareWithSaved(item, sentence));
  conflict = { sentence, entries, items };
  tableBody.replaceChildren(...items.map((item) => item.row).filter(Boolean));
  setText(dialog.querySelector(".message"), rejectedEntry.refusal);
  setText(getElement("conflict-sentence"), sentence.text);
  dialog.showModal();
}

// The author has seen the saved value, so an annotation that differs from it is now a correction of it.
function rebaseAnnotation({ annotation, savedValue }) {
  return savedValue === annotation.value ? annotation : { ...annotation, shown: savedValue };
}

// Discards the rejected entries, and submits `keptItems` again on the saved version.
function resolveConflict({ sentence, entries }, keptItems) {
  outbox.removeEntries(entries);
  if (sentence.words.length) refreshSentence(sentence);
  let { version } = sentence;
  for (const isFinal of [false, true]) {
    const annotations = keptItems.filter((item) => item.isFinal === isFinal).map(rebaseAnnotation);
    if (!annotations.length) continue;
    submitAnnotations(annotations, { isFinal, sentence: { ...sentence, version } });
    version += 1;
  }
  discardPrefetched();
}

getElement("conflict-form").addEventListener("submit", (event) => {
  event.preventDefault();
  dialog.close();
  const checkedItems = conflict.items.filter((item) => item.checkbox.checked);
  resolveConflict(conflict, event.submitter.value === "mine" ? checkedItems : []);
  openConflict().catch(ignoreError);
});
outbox.events.addEventListener("rejected", () => openConflict().catch(ignoreError));
