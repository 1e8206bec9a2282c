// The one-character label of each word. The cursor goes to a word when its label is pressed.
import { getValue } from "./cells.js";
import { getElement, setup } from "./dom.js";
import { LAYER_KEYS } from "./layers.js";
import { state } from "./state.js";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
// Where no letter sets a tag, a label that is a lower-case letter needs no key before it.
const areLettersFree = !Object.keys(setup.tags).length;
const LOWER_CASE_LABELS = LETTERS.filter((letter) => !areLettersFree || !(letter in LAYER_KEYS));
const LABELS = [...LOWER_CASE_LABELS, ..."1234567890", ...LETTERS.map((letter) => letter.toUpperCase())];
// The indices of the target words in the order in which they get labels, and the sentence that they were sorted for.
let targetOrder = { key: "", indices: [] };
// A sentence with more words than there are labels has several pages of them.
let pageIndex = 0;

const isContentWord = (word) => Object.values(setup.head_scores[getValue(word, "tag")] ?? {}).some(Boolean);

// In a long sentence the content words get the letters. The order is kept when a tag changes, so that labels stay.
function getTargetOrder() {
  const { id, text_version, words } = state.sentence;
  const key = `${id}:${text_version}`;
  if (targetOrder.key !== key) {
    const getRank = (index) => Number(areLettersFree && words.length > LOWER_CASE_LABELS.length && !isContentWord(words[index]));
    targetOrder = { key, indices: [...words.keys()].toSorted((a, b) => getRank(a) - getRank(b)) };
  }
  return targetOrder.indices;
}

// Returns the indices of the labelled words, in the order of `LABELS`. In the "link" mode they are source words.
function listLabelledIndices() {
  const indices = state.mode === "link" ? [...state.sentence.source.keys()] : getTargetOrder();
  const pageCount = Math.ceil(indices.length / LABELS.length);
  const start = state.mode === "jump" ? (pageIndex % pageCount) * LABELS.length : 0;
  return indices.slice(start, start + LABELS.length);
}

// Call this at each press of the jump key, before the mode changes.
export function selectLabelPage() {
  pageIndex = state.mode === "jump" ? pageIndex + 1 : 0;
}

// Returns the index of the word to which the key `keyName` moves in the current mode, or undefined.
export function getLabelledIndex(keyName) {
  const isLabelKey = state.mode || (areLettersFree && LOWER_CASE_LABELS.includes(keyName));
  return isLabelKey ? listLabelledIndices()[LABELS.indexOf(keyName)] : undefined;
}

export function drawJumpLabels() {
  const labelledId = state.mode === "link" ? "source" : "target";
  const indices = listLabelledIndices();
  for (const id of ["source", "target"]) {
    const container = getElement(id);
    container.classList.toggle("labelled", id === labelledId && ["jump", "link", "span"].includes(state.mode));
    container.classList.toggle("lettered", id === labelledId && areLettersFree && !state.mode);
    for (const [index, node] of [...container.children].entries()) {
      const label = (id === labelledId && LABELS[indices.indexOf(index)]) || "";
      node.dataset.label = label;
      node.classList.toggle("letter", LOWER_CASE_LABELS.includes(label));
    }
  }
}
