// Derives senses from the displayed links. Enter can precede the server's response, and stores what is displayed, so this
// module repeats the rule of `corpora/core/sense_heads.py` on the same inputs, which each word has in `sense_inputs`.
import { getCell, getLinks, getSenseLabel, getValue, isUnreviewed, parseIds } from "./cells.js";
import { setup } from "./dom.js";

const isRelinked = (word) => getValue(word, "links") !== (word.sense_inputs.links ?? "");
const isJudged = (word) => ["gold", "judged"].includes(getCell(word, "sense").state);
// How well the tag of `word` fits the part of speech of `sense`, which is its last letter.
export const scoreHead = (word, sense) => setup.head_scores[getValue(word, "tag")]?.[sense.at(-1)] ?? 0;

function getLinkedSenses(sourceWords, links) {
  return sourceWords.filter((word) => word.sense && links.includes(word.id)).map((word) => word.sense);
}

// Each of these three returns the heads of `sense` among `linkedWords`, by one criterion.
function selectJudged(linkedWords, sense) {
  return linkedWords.filter((word) => isJudged(word) && getSenseLabel(getValue(word, "sense")) === sense);
}

function selectProjected(linkedWords, sense) {
  return linkedWords.filter((word) => getSenseLabel(word.sense_inputs.projected ?? "") === sense);
}

function selectRelinked(linkedWords, sense) {
  return linkedWords.filter(isRelinked).toSorted((a, b) => scoreHead(b, sense) - scoreHead(a, sense)).slice(0, 1);
}

// Returns a Map from each head to the source sense that it receives.
function assignHeads({ words, source }) {
  const heads = new Map();
  const unassigned = new Set(source.filter((word) => word.sense));
  for (const selectHeads of [selectJudged, selectProjected, selectRelinked]) {
    for (const sourceWord of unassigned) {
      const linkedWords = words.filter((word) => getLinks(word).includes(sourceWord.id) && !heads.has(word));
      const selectedWords = selectHeads(linkedWords, sourceWord.sense);
      for (const word of selectedWords) heads.set(word, sourceWord.sense);
      if (selectedWords.length) unassigned.delete(sourceWord);
    }
  }
  return heads;
}

// `headSense` is the source sense that `assignHeads` gave to `word`, if any.
function suggestSense(word, sourceWords, headSense) {
  const { links = "", projected = "", predicted = "", overridden = false } = word.sense_inputs;
  if (headSense && headSense !== getSenseLabel(projected)) return headSense;
  if (headSense) return overridden ? predicted : projected;
  const originalSenses = getLinkedSenses(sourceWords, parseIds(links));
  if (originalSenses.includes(getSenseLabel(projected))) return "";
  const linkedSenses = [...originalSenses, ...getLinkedSenses(sourceWords, getLinks(word))];
  if (isRelinked(word) && linkedSenses.includes(getSenseLabel(predicted))) return projected;
  return overridden ? predicted : projected || predicted;
}

// Sets the sense of each word of `sentence` that nobody has judged.
export function reprojectSenses(sentence) {
  if (!sentence.words.every((word) => word.sense_inputs)) return;
  const heads = assignHeads(sentence);
  for (const word of sentence.words) {
    const cell = getCell(word, "sense");
    if (!isUnreviewed(cell)) continue;
    const sense = suggestSense(word, sentence.source, heads.get(word));
    if (sense !== getValue(word, "sense")) word.cells.sense = { ...cell, value: sense, state: sense ? "suggested" : "empty" };
  }
}
