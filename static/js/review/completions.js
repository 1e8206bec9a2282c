// Completes a typed lemma or gloss from the word's own suggestions, the corpus's values and the lexicons.
import { callApi } from "../api.js";
import { getCell, getValue } from "./cells.js";
import { setup } from "./dom.js";

// One for each digit key.
const MAX_COMPLETIONS = 9;
// A completion's score is its similarity to the word, from 0 to 1, plus its list's weight divided by the logarithm of its
// rank there. A frequent value of the corpus thus comes before any lexicon word that is not a close cognate.
const CORPUS_WEIGHT = 1.2;
const LEXICON_WEIGHT = 1.2;
const CORPUS_BONUS = 0.15;
// By layer: `{ entries, promise }`. `entries` maps each value to its folded text and its prior score.
const vocabularies = {};

const foldText = (text) => text.normalize("NFD").replaceAll(/\p{Diacritic}/gu, "").toLowerCase();
const scoreRank = (rank) => 1 / Math.log2(rank + 8);

function getVocabulary(layer) {
  vocabularies[layer] ??= { entries: new Map() };
  return vocabularies[layer];
}

function addEntry(layer, value, prior) {
  const { entries } = getVocabulary(layer);
  entries.set(value, { folded: foldText(value), prior: Math.max(prior, entries.get(value)?.prior ?? 0) });
}

async function fetchVocabulary(layer) {
  const [corpusValues, lexiconWords] = await Promise.all(["completions", "lexicon-words"].map(
    (endpoint) => callApi(`corpora/${setup.corpus}/${endpoint}`, { query: { layer } })));
  lexiconWords.forEach((value, rank) => addEntry(layer, value, LEXICON_WEIGHT * scoreRank(rank)));
  corpusValues.forEach((value, rank) => addEntry(layer, value, CORPUS_BONUS + CORPUS_WEIGHT * scoreRank(rank)));
}

// Resolves once the vocabulary of `layer` is loaded. After a failure, the next call tries again.
export function loadVocabulary(layer) {
  const vocabulary = getVocabulary(layer);
  vocabulary.promise ??= fetchVocabulary(layer).catch(() => delete vocabulary.promise);
  return vocabulary.promise;
}

// Ranks a value that has just been typed like the corpus's most frequent one.
export const rememberValue = (layer, value) => addEntry(layer, value, CORPUS_BONUS + CORPUS_WEIGHT * scoreRank(0));

function getBigrams(text) {
  const padded = `^${text}$`;
  return new Set(Array.from({ length: padded.length - 1 }, (_, index) => padded.slice(index, index + 2)));
}

// Dice's coefficient.
const measureSimilarity = (first, second) => (2 * first.intersection(second).size) / (first.size + second.size);

// Returns the completions of `text` in `layer` of `word`, best first. Case and accents need not be typed.
// `usedValues` are the values that the word's form has elsewhere.
export function listCompletions(layer, word, text, usedValues) {
  const prefix = foldText(text.trim());
  const optionValues = (getCell(word, layer).options ?? []).map((option) => option.value);
  const ownValues = [...optionValues, ...usedValues].filter((value) => foldText(value).startsWith(prefix));
  const wordBigrams = getBigrams(foldText((layer !== "lemma" && getValue(word, "lemma")) || word.form));
  const scoredValues = [];
  for (const [value, { folded, prior }] of prefix ? getVocabulary(layer).entries : []) {
    if (folded.startsWith(prefix)) scoredValues.push({ value, score: prior + measureSimilarity(getBigrams(folded), wordBigrams) });
  }
  scoredValues.sort((a, b) => b.score - a.score);
  const values = new Set([...ownValues, ...scoredValues.slice(0, MAX_COMPLETIONS + 1).map(({ value }) => value)]);
  // The reviewer is replacing the displayed value.
  values.delete(getValue(word, layer));
  values.delete("");
  return [...values].slice(0, MAX_COMPLETIONS);
}
