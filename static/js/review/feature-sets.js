// The feature sets that have been validated in the corpus. With few tags and many words, a new word usually has one of them.
import { callApi } from "../api.js";
import { getCell, getValue } from "./cells.js";
import { setup } from "./dom.js";
import { isUnderReview } from "./layers.js";
import { events, state, updateState } from "./state.js";

// In a set's score, what each factor of e in its frequency is worth, against one feature that differs from the word's.
const FREQUENCY_WEIGHT = 1;
// By tag, then by set: how often the server found it when it was asked.
let savedCounts = {};
// By sentence and word, the `{ tag, value }` of the reviewed words that this page has displayed.
const displayedSets = new Map();
let loadPromise;

export const splitPairs = (value) => (value ? value.split("|") : []);

// After a failure, the next call tries again.
export function loadFeatureSets() {
  loadPromise ??= callApi(`corpora/${setup.corpus}/feature-sets`).then((counts) => {
    savedCounts = counts;
    updateState();
  }, () => (loadPromise = undefined));
}

// Returns the validated sets of the tag of `word`, from the likeliest: frequent ones that resemble its displayed features.
export function listFeatureSets(word) {
  const tag = getValue(word, "tag");
  const counts = new Map(Object.entries(savedCounts[tag] ?? {}));
  for (const [key, other] of displayedSets) {
    if (other.tag === tag && key !== `${state.sentence.id}:${word.id}`) counts.set(other.value, (counts.get(other.value) ?? 0) + 1);
  }
  const wordPairs = new Set(splitPairs(getValue(word, "feats")));
  const countDifferences = (value) => new Set(splitPairs(value)).symmetricDifference(wordPairs).size;
  const getScore = (value) => FREQUENCY_WEIGHT * Math.log(counts.get(value)) - countDifferences(value);
  return [...counts.keys()].filter(Boolean).toSorted((a, b) => getScore(b) - getScore(a));
}

events.addEventListener("change", () => {
  for (const word of state.sentence.words) {
    const key = `${state.sentence.id}:${word.id}`;
    const { state: cellState, value = "" } = getCell(word, "feats");
    if (["judged", "gold"].includes(cellState)) displayedSets.set(key, { tag: getValue(word, "tag"), value });
    else displayedSets.delete(key);
  }
});

if (isUnderReview("feats")) loadFeatureSets();
