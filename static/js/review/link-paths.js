// Draws the links of the current word, of its span, and of the word under the pointer, as SVG paths.
import { getLinks, getSenseSpan, getValue } from "./cells.js";
import { getActiveSourceWord } from "./cursor.js";
import { getElement } from "./dom.js";
import { getCurrentWord, isTranslation, state } from "./state.js";

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
// In pixels: the radius of a path's corners, and half the width of its curve across the gutter between the two sides.
const CORNER = 4;
const HALF_CURVE = 16;
let hoveredIndex = -1;

// A transposition or a list of glosses has one word for each target word, with the same id.
export const getSourceIds = (word) => (isTranslation() ? getLinks(word) : [word.id]);
// Returns the index of the word that a pointer event occurred on, or -1.
export const getEventWordIndex = (event) => [...event.currentTarget.children].indexOf(event.target.closest(".word"));

// A path runs under the source word's line, across the gutter, and over the target word's line, so it crosses no text.
function createPath(sourceNode, targetNode, className) {
  const frame = getElement("links").getBoundingClientRect();
  const sourceBox = sourceNode.getBoundingClientRect();
  const targetBox = targetNode.getBoundingClientRect();
  const gutterX = getElement("right").getBoundingClientRect().left - frame.left;
  const startX = sourceBox.left + sourceBox.width / 2 - frame.left;
  const startY = sourceBox.bottom - frame.top;
  const endX = targetBox.left + targetBox.width / 2 - frame.left;
  const aboveTargetY = targetBox.top - frame.top - CORNER;
  const segments = [
    `M${startX} ${startY}q0 ${CORNER} ${CORNER} ${CORNER}H${gutterX - HALF_CURVE}`,
    `C${gutterX} ${startY + CORNER} ${gutterX} ${aboveTargetY} ${gutterX + HALF_CURVE} ${aboveTargetY}`,
    `H${endX - CORNER}q${CORNER} 0 ${CORNER} ${CORNER}`,
  ];
  const path = document.createElementNS(SVG_NAMESPACE, "path");
  path.setAttribute("class", className);
  path.setAttribute("d", segments.join(""));
  return path;
}

export function drawLinks() {
  const { words, source } = state.sentence;
  const span = getSenseSpan(getValue(getCurrentWord(), "sense"));
  const paths = [];
  // An unprojected sense is highlighted in place of the links.
  const hasPaths = !getElement("left").hidden && !getActiveSourceWord();
  for (const [index, word] of hasPaths ? words.entries() : []) {
    const isCurrent = index === state.wordIndex;
    if (!isCurrent && index !== hoveredIndex && !span.includes(word.id)) continue;
    for (const [sourceIndex, sourceWord] of source.entries()) {
      if (!getSourceIds(word).includes(sourceWord.id)) continue;
      const sourceNode = getElement("source").children[sourceIndex];
      paths.push(createPath(sourceNode, getElement("target").children[index], isCurrent ? "current" : "pointed"));
    }
  }
  getElement("links").replaceChildren(...paths);
}

export function clearHoveredWord() {
  hoveredIndex = -1;
}

getElement("target").addEventListener("pointerover", (event) => {
  hoveredIndex = getEventWordIndex(event);
  drawLinks();
});
getElement("target").addEventListener("pointerleave", () => {
  clearHoveredWord();
  drawLinks();
});
addEventListener("resize", drawLinks);
// The source side stays in view while the words scroll.
getElement("sides").addEventListener("scroll", drawLinks);
