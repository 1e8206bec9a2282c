// Editing the current word's links and the span of its sense, with the pointer or in the "link" and "span" modes.
import { formatIds, getCell, getLinks, getSenseLabel, getSenseSpan, getValue, isUnreviewed, joinSense } from "./cells.js";
import { getElement, showNotice } from "./dom.js";
import { getLabelledIndex } from "./jump-labels.js";
import { getMovedIndex } from "./keyboard.js";
import { annotateWord, getCurrentWord, isTranslation, state, updateState } from "./state.js";

// The current word's links when the "link" mode began.
let initialLinks = "";

export function setMode(mode, cursorIndex = 0) {
  updateState({ mode, cursorIndex });
  showNotice(mode);
}

const toggleId = (ids, id) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);

export function toggleLink(sourceIndex) {
  const links = toggleId(getLinks(getCurrentWord()), state.sentence.source[sourceIndex].id);
  annotateWord("links", formatIds(links));
}

// An unreviewed sense disappears with its link. A reviewed one stays, and hides the link, so a notice reports that.
export function removeLinks() {
  if (!isTranslation() || !annotateWord("links", "")) return;
  const sense = getCell(getCurrentWord(), "sense");
  if (sense.value && !isUnreviewed(sense)) showNotice("sense-kept");
}

export function toggleSpanWord(wordIndex) {
  const sense = getValue(getCurrentWord(), "sense");
  if (!sense) {
    showNotice("no-span");
  } else if (wordIndex !== state.wordIndex) {
    const span = toggleId(getSenseSpan(sense), state.sentence.words[wordIndex].id);
    annotateWord("sense", joinSense(getSenseLabel(sense), span));
  }
}

// The cursor starts on the first linked source word or, without one, at the same relative position in the source.
export function startLinkMode() {
  if (!isTranslation()) return;
  const { source, words } = state.sentence;
  initialLinks = getValue(getCurrentWord(), "links");
  const linkedIndex = source.findIndex((word) => getLinks(getCurrentWord()).includes(word.id));
  const proportionalIndex = Math.floor((state.wordIndex * source.length) / words.length);
  setMode("link", linkedIndex < 0 ? proportionalIndex : linkedIndex);
}

export function startSpanMode() {
  if (getValue(getCurrentWord(), "sense")) setMode("span", Math.min(state.wordIndex + 1, state.sentence.words.length - 1));
  else showNotice("no-span");
}

// Most wrong links are off by one word, so Enter without a toggle replaces the links with the one at the cursor.
function confirmSelection() {
  const { mode, cursorIndex, sentence } = state;
  const isUnchanged = mode === "link" && getValue(getCurrentWord(), "links") === initialLinks;
  setMode("");
  if (!isUnchanged) return;
  const link = String(sentence.source[cursorIndex].id);
  if (link !== initialLinks) annotateWord("links", link);
}

// Returns the command of the key `keyName` in the "link" or "span" mode, or undefined.
export function getSelectionCommand(keyName) {
  const isLinkMode = state.mode === "link";
  const cursorIndex = getMovedIndex(keyName, getElement(isLinkMode ? "source" : "target"), state.cursorIndex)
    ?? getLabelledIndex(keyName);
  if (cursorIndex !== undefined) return () => updateState({ cursorIndex });
  const toggleWord = isLinkMode ? toggleLink : toggleSpanWord;
  return { Space: () => toggleWord(state.cursorIndex), Escape: () => setMode(""), Enter: confirmSelection }[keyName];
}
