// The senses of a translation's source that no word of the translation has. Each is put on a word, or dismissed.
import { findWord, formatIds, getCell, getLinks, getSenseLabel, getValue, isUnreviewed, parseIds } from "./cells.js";
import { isUnderReview } from "./layers.js";
import { scoreHead } from "./reprojection.js";
import { annotateWord, buildAnnotation, state } from "./state.js";

// A note layer. Its value lists the ids of source words, and can be on any word of the sentence.
export const DISMISSED_SENSES = "dismissed_senses";

const getWordSense = (word) => getSenseLabel(getValue(word, "sense"));
const getDismissedIds = (word) => parseIds(getValue(word, DISMISSED_SENSES));

export function isDismissed(sourceWord) {
  return Boolean(sourceWord.dismissed) || state.sentence.words.some((word) => getDismissedIds(word).includes(sourceWord.id));
}

// A linked word accounts for the sense if it has it, or if a person, the projection or the classifier has put another in its place.
function findLinkedHead(sourceWord, words) {
  const linkedWords = words.filter((word) => getWordSense(word) && getLinks(word).includes(sourceWord.id));

  function hasReplacement(word) {
    const hasOtherSource = state.sentence.source.some(({ id, sense }) => sense === getWordSense(word) && getLinks(word).includes(id));
    const { projected = "", overridden } = word.sense_inputs;
    if (isUnreviewed(getCell(word, "sense")) && overridden && getSenseLabel(projected) === sourceWord.sense) return true;
    return !hasOtherSource && (!isUnreviewed(getCell(word, "sense")) || getValue(word, "sense") === projected);
  }

  return linkedWords.find((word) => getWordSense(word) === sourceWord.sense) ?? linkedWords.find(hasReplacement);
}

// Returns the source words whose sense is on no word, dismissed or not. One word stands for one occurrence of a sense.
export function listMissingSourceWords() {
  const { words, source } = state.sentence;
  // A control sentence has no `sense_inputs`, and displays no projected sense.
  if (!isUnderReview("sense") || !words.every((word) => word.sense_inputs)) return [];
  const sensedWords = source.filter((sourceWord) => sourceWord.sense);
  const linkedHeads = sensedWords.map((sourceWord) => findLinkedHead(sourceWord, words));
  const usedWords = new Set(linkedHeads);
  const missingWords = [];
  for (const sourceWord of sensedWords.filter((_, index) => !linkedHeads[index])) {
    const head = words.find((word) => !usedWords.has(word) && getWordSense(word) === sourceWord.sense);
    if (head) usedWords.add(head);
    else missingWords.push(sourceWord);
  }
  return missingWords;
}

export const listUnprojectedWords = () => listMissingSourceWords().filter((sourceWord) => !isDismissed(sourceWord));

// Returns the index in the translation that corresponds to `sourceWord`: that of the nearest linked source word.
function estimateTargetIndex(sourceWord) {
  const { words, source } = state.sentence;
  const nearestFirst = source.toSorted((a, b) => Math.abs(a.id - sourceWord.id) - Math.abs(b.id - sourceWord.id));
  const indices = nearestFirst.map(({ id }) => words.findIndex((word) => getLinks(word).includes(id)));
  return indices.find((index) => index >= 0) ?? (source.indexOf(sourceWord) * words.length) / source.length;
}

// Returns every word of the translation, from the likeliest to receive the sense of `sourceWord`. The server names the
// first, unless the sense has only just lost its word.
export function listHeadCandidates(sourceWord) {
  const { words } = state.sentence;
  const targetIndex = estimateTargetIndex(sourceWord);

  // The criteria in order of precedence. A lower number is better.
  function getSortKey(word) {
    const cell = getCell(word, "sense");
    const isOffered = cell.options?.some((option) => getSenseLabel(option.value) === sourceWord.sense);
    const hasProjectedSense = getWordSense(word) && word.sense_inputs.projected;
    return [
      Number(!isUnreviewed(cell)),
      Number(word.id !== sourceWord.likeliest),
      Number(!scoreHead(word, sourceWord.sense)),
      Number(Boolean(hasProjectedSense)),
      Number(!isOffered),
      Math.abs(words.indexOf(word) - targetIndex) - scoreHead(word, sourceWord.sense),
    ];
  }

  const keys = new Map(words.map((word) => [word, getSortKey(word)]));
  return words.toSorted((a, b) => keys.get(a).map((part, index) => part - keys.get(b)[index]).find(Boolean) ?? 0);
}

// Gives the word `tokenId` the sense of `sourceWord`, and a link to it, in one change. Returns whether it was stored.
export function assignSourceSense(sourceWord, tokenId) {
  const word = findWord(state.sentence, tokenId);
  const links = formatIds([...new Set([...getLinks(word), sourceWord.id])]);
  return annotateWord("sense", sourceWord.sense, word, [buildAnnotation(word, "links", links)]);
}

// Returns whether the dismissal was stored.
export function dismissSourceSense(sourceWord) {
  const word = state.sentence.words[state.wordIndex];
  return annotateWord(DISMISSED_SENSES, formatIds([...getDismissedIds(word), sourceWord.id]), word);
}
