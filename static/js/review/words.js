// Draws the words under review. Each has the same cells: rows under its form or, in the table, columns after it.
import { getCell, getLinks, getSenseLabel, getSenseSpan, getValue, hasNote } from "./cells.js";
import { getActiveLayer, getActiveSourceWord } from "./cursor.js";
import { createElement, getElement, setText, setup } from "./dom.js";
import { formatValue, getShortSenseName } from "./formatting.js";
import { isUnderReview, listLayers } from "./layers.js";
import { getLemmaLayer } from "./lemmas.js";
import { getCurrentWord, isTranslation, state } from "./state.js";
import { viewOptions } from "./view-options.js";

// A word takes the first of these states that one of its cells has.
const STATE_PRIORITY = ["disputed", "doubtful", "suggested", "empty", "judged", "gold"];
// The two cells that display no single layer: the lemma of a sense, and the word of a transposition or of the glosses.
const SENSE_LEMMA = "sense-lemma";
const COUNTERPART = "counterpart";
const target = getElement("target");

const hasCounterpartColumn = () => state.sentence.source_kind && !isTranslation() && viewOptions.table && viewOptions.transposition;

// Returns the names of each word's cells, in order.
function listCellNames() {
  // Beside senses, tags that are not under review are left to the panel.
  const isShown = (layer) => isUnderReview(layer) || (layer === "tag" && !isUnderReview("sense"));
  const layers = listLayers((spec) => isShown(spec.name) && !spec.has_source_ids && spec.name !== "sense");
  return [
    hasCounterpartColumn() && COUNTERPART,
    ...layers,
    isTranslation() && "links",
    (isTranslation() || isUnderReview("sense")) && "sense",
    isUnderReview("sense") && SENSE_LEMMA,
  ].filter(Boolean);
}

function getCellTitle(name) {
  if (name === COUNTERPART) return getElement("left-title").querySelector(`[data-when=${state.sentence.source_kind}]`).textContent;
  if (name === SENSE_LEMMA) return setup.names[isUnderReview("lemma") ? "expression" : "lemma"];
  return setup.names[name === "links" ? "source-row" : name];
}

function createCellNode(name) {
  const node = createElement("span", { className: `cell ${name}`, dir: "auto" });
  Object.assign(node.dataset, { layer: name, title: getCellTitle(name) });
  return node;
}

function createWordNode(word, cellNames) {
  const formNode = createElement("bdi", { className: "form" }, word.form);
  Object.assign(formNode.dataset, { title: setup.names.word, written: word.multiword ?? "" });
  return createElement("div", { id: `w${word.id}`, className: "word", role: "option", title: word.multiword ?? "" },
    formNode,
    ...cellNames.map(createCellNode),
    createElement("span", { className: "visually-hidden" }));
}

export function createTargetNodes() {
  const cellNames = listCellNames();
  target.replaceChildren(...state.sentence.words.map((word) => createWordNode(word, cellNames)));
  const titles = [setup.names.word, ...cellNames.map(getCellTitle)];
  getElement("columns").replaceChildren(...titles.map((title) => createElement("span", {}, title)));
  getElement("right").style.setProperty("--column-count", titles.length);
}

function getDisplayState(word, layers) {
  const cells = layers.map((layer) => getCell(word, layer));
  const states = cells.map((cell) => (cell.doubtful && cell.state !== "disputed" ? "doubtful" : cell.state ?? "empty"));
  return STATE_PRIORITY.find((name) => states.includes(name));
}

function formatDispute(word, layer) {
  const userOptions = (getCell(word, layer).options ?? []).filter((option) => option.who);
  const values = new Set(userOptions.map((option) => option.value));
  // A single correction disputes the value that it would replace.
  if (values.size === 1) values.add(getValue(word, layer));
  const lemma = getValue(word, "lemma");
  return [...values].map((value) => (layer === "sense" ? getShortSenseName(value, lemma) : formatValue(layer, value))).join(" ≠ ");
}

// `isInSpan` is whether another word's sense covers `word`.
function formatCell(word, layer, isInSpan) {
  const value = getValue(word, layer);
  if (getCell(word, layer).state === "disputed") return formatDispute(word, layer);
  if (layer === "sense" && !value) return isInSpan ? "⋯" : "";
  if (layer === "sense") return getShortSenseName(value, getValue(word, "lemma") || word.form);
  return layer === "links" && !value ? "" : formatValue(layer, value);
}

// Whether the sense of `word` in a translation is only a model's suggestion, which no linked source word has.
function hasModelSense(word) {
  const label = getSenseLabel(getValue(word, "sense"));
  if (!label || !isTranslation() || getCell(word, "sense").state !== "suggested") return false;
  const isLinked = state.sentence.source.some(({ id, sense }) => sense === label && getLinks(word).includes(id));
  return !isLinked && label !== getSenseLabel(word.sense_inputs?.projected ?? "");
}

// Returns the layer that the cell `name` displays, or "". A lemma that is under review has a cell of its own.
function getCellLayer(word, name) {
  if (name !== SENSE_LEMMA) return name;
  const layer = getLemmaLayer(word);
  return isUnderReview(layer) ? "" : layer;
}

function drawCell(node, word, index, isInSpan) {
  if (node.dataset.layer === COUNTERPART) {
    const { form } = state.sentence.source[index];
    setText(node, form === word.form ? "" : form);
    return;
  }
  const layer = getCellLayer(word, node.dataset.layer);
  setText(node, layer && formatCell(word, layer, isInSpan));
  node.dataset.state = getDisplayState(word, [layer]);
  node.classList.toggle("unused", !layer);
  node.classList.toggle("active", index === state.wordIndex && layer === getActiveLayer() && !getActiveSourceWord());
  if (layer !== "sense") return;
  node.classList.toggle("sensed", Boolean(getValue(word, layer)));
  node.classList.toggle("predicted", hasModelSense(word));
}

function drawWord(word, index, isInSpan) {
  const node = target.children[index];
  const isFlagged = hasNote(word, "flag");
  const hasComment = hasNote(word, "comment");
  node.ariaSelected = index === state.wordIndex;
  node.dataset.state = getDisplayState(word, [...setup.layers, getLemmaLayer(word)].filter(Boolean));
  node.dataset.marks = `${isFlagged ? "⚑" : ""}${hasComment ? "✎" : ""}${getValue(word, "lang")}`;
  node.classList.toggle("multiword", Boolean(word.multiword));
  node.classList.toggle("spanned", getSenseSpan(getValue(getCurrentWord(), "sense")).includes(word.id));
  node.classList.toggle("cursor", state.mode === "span" && index === state.cursorIndex);
  for (const cell of node.querySelectorAll(".cell")) drawCell(cell, word, index, isInSpan);
  const screenReaderNames = [node.dataset.state, hasModelSense(word) && "model", isFlagged && "flag", hasComment && "comment"];
  setText(node.lastChild, screenReaderNames.filter(Boolean).map((name) => setup.names[name]).join(", "));
}

// `spanIds` holds the ids of the words that another word's sense covers.
export function drawTargetWords(spanIds) {
  state.sentence.words.forEach((word, index) => drawWord(word, index, spanIds.has(word.id)));
}

// The first word of each line displays the titles of the rows.
export function markLineStarts() {
  const nodes = [...target.children];
  const tops = nodes.map((node) => node.offsetTop);
  nodes.forEach((node, index) => node.classList.toggle("line-start", tops[index] !== tops[index - 1]));
}

addEventListener("resize", markLineStarts);
