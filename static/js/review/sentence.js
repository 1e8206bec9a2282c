// Draws the sentence: its source side, its written text, and its words, with rows under each or as a table.
import { getSenseSpan, getValue } from "./cells.js";
import { getActiveSourceWord } from "./cursor.js";
import { createElement, getElement, setText, showVariant } from "./dom.js";
import { drawJumpLabels } from "./jump-labels.js";
import { clearHoveredWord, drawLinks, getSourceIds } from "./link-paths.js";
import { getCurrentWord, isTranslation, senseDescriptions, state } from "./state.js";
import { isDismissed, listMissingSourceWords } from "./unprojected.js";
import { drawViewOptions, viewOptions } from "./view-options.js";
import { createTargetNodes, drawTargetWords, markLineStarts } from "./words.js";

// Identifies the sentence, the text version and the view that the word nodes were created for.
let nodesKey = "";

function drawSourceWord(word, index, missingWords, activeWord) {
  const node = getElement("source").children[index];
  if (node.firstChild?.textContent !== word.form) {
    node.replaceChildren(createElement("bdi", { className: "form" }, word.form));
    node.title = [word.tag, senseDescriptions[word.sense]?.definition].filter(Boolean).join(": ");
  }
  const isMissing = missingWords.includes(word);
  node.classList.toggle("sensed", Boolean(word.sense));
  node.classList.toggle("unprojected", isMissing && !isDismissed(word));
  node.classList.toggle("dismissed", isMissing && isDismissed(word));
  node.classList.toggle("unchanged", !isTranslation() && word.form === state.sentence.words[index].form);
  node.classList.toggle("linked", activeWord ? word === activeWord : getSourceIds(getCurrentWord()).includes(word.id));
  node.classList.toggle("cursor", state.mode === "link" && index === state.cursorIndex);
}

// The table has a transposition or glosses as a column, and not on the source side.
function drawSourceSide(sentence) {
  const hasSourceWords = isTranslation() || (sentence.source.length > 0 && viewOptions.transposition && !viewOptions.table);
  getElement("left").hidden = !hasSourceWords;
  showVariant(getElement("left-title"), sentence.source_kind);
  const missingWords = listMissingSourceWords();
  const activeWord = getActiveSourceWord();
  sentence.source.forEach((word, index) => drawSourceWord(word, index, missingWords, activeWord));
  getElement("unprojected-legend").hidden = !missingWords.length;
}

// Returns the start and the end of the current word in the sentence's text. The words of a multiword share its form.
function findWrittenRange({ text, words }) {
  let start = 0;
  let end = 0;
  for (const [index, word] of words.slice(0, state.wordIndex + 1).entries()) {
    if (word.multiword && word.multiword === words[index - 1]?.multiword) continue;
    const form = word.multiword ?? word.form;
    start = Math.max(text.indexOf(form, end), end);
    end = start + form.length;
  }
  return [start, end];
}

function drawWrittenText(sentence) {
  const [start, end] = findWrittenRange(sentence);
  const { text } = sentence;
  getElement("written").replaceChildren(text.slice(0, start), createElement("mark", {}, text.slice(start, end)), text.slice(end));
}

// Draws the neighbouring sentences, the translation, and the sentence's warnings and badges.
function drawContext(sentence) {
  const [sourceBefore, targetBefore] = sentence.surroundings.before;
  const [sourceAfter, targetAfter] = sentence.surroundings.after;
  setText(getElement("source-before"), sourceBefore);
  setText(getElement("before"), targetBefore);
  setText(getElement("source-after"), sourceAfter);
  setText(getElement("after"), targetAfter);
  setText(getElement("translation"), sentence.translation);
  setText(getElement("warnings"), sentence.warnings.join(" "));
  getElement("warnings").hidden = !sentence.warnings.length;
  for (const id of ["aside", "retired", "blind"]) getElement(id).hidden = !sentence[id];
}

export function drawSentence() {
  const { sentence } = state;
  const target = getElement("target");
  const key = JSON.stringify([sentence.id, sentence.text_version, sentence.source_kind, viewOptions.table, viewOptions.transposition]);
  const isNewSentence = key !== nodesKey;
  nodesKey = key;
  drawViewOptions();
  if (isNewSentence) {
    createTargetNodes();
    getElement("source").replaceChildren(...sentence.source.map(() => createElement("span", { className: "word" })));
    clearHoveredWord();
  }
  drawTargetWords(new Set(sentence.words.flatMap((word) => getSenseSpan(getValue(word, "sense")))));
  drawSourceSide(sentence);
  drawWrittenText(sentence);
  drawJumpLabels();
  const activeWord = state.mode === "span" ? sentence.words[state.cursorIndex] : getCurrentWord();
  target.setAttribute("aria-activedescendant", `w${activeWord.id}`);
  target.ariaBusy = state.isBusy;
  drawContext(sentence);
  // These force a layout, so they come after every change to the DOM.
  markLineStarts();
  const sides = getElement("sides");
  // The written text stays at the top, and must not cover the word that is scrolled to.
  sides.style.scrollPaddingTop = `${getElement("pinned").offsetHeight}px`;
  if (isNewSentence) sides.scrollTop = 0;
  const cursorNode = document.querySelector(".cursor") ?? target.children[state.wordIndex];
  cursorNode.scrollIntoView({ block: "nearest" });
  drawLinks();
}
