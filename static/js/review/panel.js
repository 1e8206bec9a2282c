// Draws the current item's panel: the numbered choices, the suggested tags, notes, and the word's values elsewhere.
import { formatNumber } from "../numbers.js";
import { findDisputedLayer, getValue } from "./cells.js";
import { createReasonsNode, createSenseNodes, drawChoices, scrollToKeyedChoices } from "./choice-list.js";
import { getFirstKeyedIndex, listChoices, listValues, lookupEvents, lookups, updateLookups } from "./choices.js";
import { getActiveLayer, getActiveSourceWord } from "./cursor.js";
import { createElement, getElement, setText, setup } from "./dom.js";
import { drawFeaturePicker } from "./features.js";
import { formatValue, getSenseName, getShortSenseName } from "./formatting.js";
import { isUnderReview } from "./layers.js";
import { getLemmaLayer, stripLemmaSpan } from "./lemmas.js";
import { detailEvents } from "./sense-details.js";
import { getCurrentWord, state } from "./state.js";
import { viewOptions } from "./view-options.js";

const MAX_TAG_BUTTONS = 3;
const MAX_USAGE_LINKS = 5;
// The inputs of the lists as they were last drawn, in JSON.
let drawnContent = "";
// The item and the first keyed choice when the list was last scrolled.
let scrolledKey = "";

// While digit keys choose in another layer, the suggested tags are displayed with their own keys.
function createTagButton(choice) {
  const key = Object.keys(setup.tags).find((keyName) => setup.tags[keyName] === choice.value);
  const keyNode = key && createElement("kbd", {}, key);
  const button = createElement("button", { type: "button" }, keyNode, ` ${choice.value} `, createReasonsNode(choice));
  button.dataset.tag = choice.value;
  return button;
}

// Returns a link to the concordance of the word's other occurrences with `usage.value`: "frais (validated: 2)".
function createUsageLink(layer, usage) {
  const query = new URLSearchParams({ ...lookups.usage.query, [layer]: usage.value });
  const { validated, suggested } = getElement("usage").dataset;
  const counts = [[validated, usage.gold], [suggested, usage.unreviewed]]
    .filter(([, count]) => count)
    .map(([template, count]) => template.replace("#", formatNumber(count)));
  const label = layer === "sense" ? getShortSenseName(usage.value) : formatValue(layer, usage.value);
  const href = `/corpora/${setup.corpus}/words/?${query}`;
  return createElement("a", { href }, createElement("bdi", {}, label), ` (${counts.join(", ")})`);
}

function createNoteNode([username, layer, text]) {
  const content = layer === "flag" ? `⚑ ${setup.names.flag}` : text;
  return createElement("p", { dir: "auto" }, createElement("b", {}, `${username}: `), content);
}

function drawHeading(word, sourceWord, lacksSense) {
  const lemmaLayer = getLemmaLayer(word);
  const lemma = stripLemmaSpan(lemmaLayer, getValue(word, lemmaLayer));
  const parts = sourceWord ? [`◌ ${sourceWord.form}`] : [word.form, lemma, getValue(word, "tag"), lacksSense && getSenseName("")];
  setText(getElement("word"), parts.filter(Boolean).join(" · "));
  setText(getElement("active-layer"), sourceWord ? setup.names.unprojected : setup.names[getActiveLayer()]);
  const disputedLayer = findDisputedLayer(word);
  getElement("dispute").hidden = !disputedLayer || Boolean(sourceWord);
  setText(getElement("dispute").querySelector("b"), setup.names[disputedLayer]);
}

function drawUsage(layer) {
  const usages = lookups.searchResults ? [] : lookups.usage?.values.slice(0, MAX_USAGE_LINKS) ?? [];
  getElement("usage").hidden = !usages.length;
  getElement("usage").lastElementChild.replaceChildren(...usages.map((usage) => createUsageLink(layer, usage)));
}

export function drawPanel() {
  const word = getCurrentWord();
  const layer = getActiveLayer();
  const sourceWord = getActiveSourceWord();
  updateLookups();
  const lacksSense = layer === "sense" && !getValue(word, layer) && !sourceWord;
  drawHeading(word, sourceWord, lacksSense);
  drawFeaturePicker();
  getElement("panel").classList.toggle("unprojected", Boolean(sourceWord));
  for (const button of getElement("palette")?.children ?? []) button.ariaPressed = button.dataset.tag === getValue(word, "tag");
  document.querySelector("[data-command=flag]").ariaPressed = Boolean(getValue(word, "flag"));

  const choices = listChoices();
  const tagChoices = layer === "tag" || sourceWord || !isUnderReview("tag") ? [] : listValues("tag");
  // Replacing a button between a press and its release would lose the click, so unchanged lists are not redrawn.
  const content = JSON.stringify([lookups, choices, tagChoices, getValue(word, layer), word.notes, viewOptions, state.sentence.senses]);
  if (content === drawnContent) return;
  drawnContent = content;

  drawChoices(layer, choices);
  getElement("source-sense").replaceChildren(...(sourceWord ? createSenseNodes(sourceWord.sense).filter(Boolean) : []));
  // A lexicon has unlikely senses for many function words. They remain selectable, but are dimmed.
  const hasSourceChoice = choices.some(({ reasons }) => reasons[0] === setup.names.source);
  getElement("options").classList.toggle("quiet", lacksSense && !lookups.searchResults && !hasSourceChoice);
  const displayedTags = tagChoices.length > 1 ? tagChoices.slice(0, MAX_TAG_BUTTONS) : [];
  getElement("other-tags").replaceChildren(...displayedTags.map(createTagButton));
  getElement("notes").replaceChildren(...(word.notes ?? []).map(createNoteNode));
  drawUsage(layer);
  const scrollKey = `${lookups.key}:${lookups.searchText}:${getFirstKeyedIndex()}`;
  if (scrollKey !== scrolledKey) scrollToKeyedChoices();
  scrolledKey = scrollKey;
}

lookupEvents.addEventListener("change", drawPanel);
detailEvents.addEventListener("change", () => {
  drawnContent = "";
  drawPanel();
});
