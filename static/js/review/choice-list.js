// Draws the panel's numbered list: the values for the current item, or the words for an unprojected sense.
import { findWord, getLabel, getSenseLabel, getValue } from "./cells.js";
import { DIGIT_KEY_COUNT, getFirstKeyedIndex } from "./choices.js";
import { createElement, getElement, setup } from "./dom.js";
import { formatValue, getShortSenseName } from "./formatting.js";
import { getExamples, getTranslation } from "./sense-details.js";
import { getCurrentWord, senseDescriptions, state } from "./state.js";
import { viewOptions } from "./view-options.js";

// A longer list has its definitions cut, so that eight senses fit on a small screen.
const MAX_UNCUT_SENSES = 4;
// How many words on each side of a word are quoted with it.
const CONTEXT_WORD_COUNT = 3;

export const createReasonsNode = (choice) => createElement("small", {}, choice.reasons.join(" · "));

// Returns the node of a sense's lemmas: in the corpus's language, in the pivot language, and in English.
function createSenseNameNode(sense, description) {
  const [firstNames, ...otherNames] = new Set([description.synonyms, description.pivot, formatValue("sense", sense)].filter(Boolean));
  return createElement("span", { className: "name" },
    createElement("bdi", {}, firstNames),
    ...otherNames.flatMap((names) => [" · ", createElement("bdi", { className: "other" }, names)]),
    description.pos && createElement("i", {}, ` ${description.pos}.`),
    description.kind && createElement("span", { className: "muted" }, ` ‹ ${description.kind}`));
}

function createExampleNode({ before, word, after }) {
  return createElement("span", { className: "example", dir: "auto", title: setup.names.validated },
    `✓ ${before}`, createElement("b", {}, word), after);
}

// Returns the nodes that describe `sense`: its name, its definition and its validated examples.
export function createSenseNodes(sense) {
  const label = getSenseLabel(sense);
  const description = senseDescriptions[label] ?? {};
  const translation = getTranslation(label);
  const definitionNode = description.definition && createElement("span", { className: "definition", dir: "auto" },
    translation && createElement("span", { className: "translated" },
      createElement("span", { className: "badge" }, setup.names.translated), ` ${translation} `),
    description.definition,
    description.example && createElement("q", {}, description.example));
  return [createSenseNameNode(sense, description), definitionNode, ...getExamples(label).map(createExampleNode)];
}

function createItemNode(index, isSelected, nameNode, ...otherNodes) {
  const digit = index - getFirstKeyedIndex() + 1;
  const hasKey = digit >= 1 && digit <= DIGIT_KEY_COUNT;
  const keyNode = createElement("kbd", { className: hasKey ? "" : "none" }, hasKey && String(digit));
  const button = createElement("button", { type: "button", ariaPressed: isSelected }, keyNode, nameNode, ...otherNodes);
  button.dataset.choice = index;
  return createElement("li", {}, button);
}

function createValueNode(layer, choice, index) {
  const isSelected = getLabel(layer, choice.value) === getLabel(layer, getValue(getCurrentWord(), layer));
  if (layer !== "sense") {
    const nameNode = createElement("span", { className: "name" }, createElement("bdi", {}, formatValue(layer, choice.value)));
    return createItemNode(index, isSelected, nameNode, createReasonsNode(choice));
  }
  const [nameNode, ...detailNodes] = createSenseNodes(choice.value);
  const node = createItemNode(index, isSelected, nameNode, createReasonsNode(choice), ...detailNodes);
  node.title = [nameNode, ...detailNodes].filter(Boolean).map((part) => part.textContent).join("\n");
  return node;
}

function createHeadNode({ tokenId }, index) {
  const { words } = state.sentence;
  const word = findWord(state.sentence, tokenId);
  const wordIndex = words.indexOf(word);
  const joinForms = (start, end) => words.slice(Math.max(start, 0), end).map(({ form }) => form).join(" ");
  const nameNode = createElement("span", { className: "name", dir: "auto" },
    createElement("span", { className: "muted" }, `${joinForms(wordIndex - CONTEXT_WORD_COUNT, wordIndex)} `),
    createElement("bdi", {}, word.form),
    createElement("span", { className: "muted" }, ` ${joinForms(wordIndex + 1, wordIndex + 1 + CONTEXT_WORD_COUNT)}`));
  // The sense that the word would lose.
  const sense = getValue(word, "sense");
  return createItemNode(index, false, nameNode, createElement("small", {}, sense && getShortSenseName(sense)));
}

// `choices` is a result of `listChoices`.
export function drawChoices(layer, choices) {
  const list = getElement("options");
  list.replaceChildren(...choices.map((choice, index) => (
    choice.tokenId ? createHeadNode(choice, index) : createValueNode(layer, choice, index))));
  list.classList.toggle("compact", layer === "sense" && choices.length > MAX_UNCUT_SENSES && !viewOptions.details);
}

export function scrollToKeyedChoices() {
  const list = getElement("options");
  list.scrollTop = list.children[getFirstKeyedIndex()]?.offsetTop ?? 0;
}
