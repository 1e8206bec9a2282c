// The annotations that one key makes, and where the cursor goes next.
import * as outbox from "../outbox.js";
import {
  findDisputedLayer, getCell, getLabel, getSenseLabel, getSenseSpan, getValue, isDoubtful, joinSense,
} from "./cells.js";
import { fetchUsage, listChoices, pendingSearch } from "./choices.js";
import { getActiveLayer, getActiveSourceWord, goToRemainingItem } from "./cursor.js";
import { getElement, getNoticeName, ignoreError, setText, setup, showNotice } from "./dom.js";
import { formatValue } from "./formatting.js";
import { hasUsage, isUnderReview, listLayers } from "./layers.js";
import { getLemmaLayer } from "./lemmas.js";
import { goToNextSentence, hasNextSentence, isQueueWord } from "./navigation.js";
import { annotateWord, buildAnnotation, getCurrentWord, isAdjudicating, state, submitAnnotations, updateState } from "./state.js";
import { assignSourceSense, dismissSourceSense } from "./unprojected.js";

// Resolves to the concordance's query for the words that resemble the one just corrected, if there are any.
export let similarQuery = Promise.resolve();

export function advanceCursor() {
  const word = getCurrentWord();
  // A doubtful word has another layer that still needs attention.
  if (setup.queue.queue !== "word" || !isQueueWord(word) || isDoubtful(word)) {
    goToRemainingItem();
    return;
  }
  const wordIndex = state.sentence.words.findIndex((other, index) => index > state.wordIndex && isQueueWord(other));
  if (wordIndex < 0) goToNextSentence();
  else updateState({ wordIndex });
}

// Offers to correct the other occurrences of the current word that have `oldValue`, and resolves to their query.
async function offerSimilarWords(layer, oldValue, newValue) {
  const sentenceId = state.sentence.id;
  const word = getCurrentWord();
  if (!(await outbox.flushEntries())) return undefined;
  const { similar } = await fetchUsage({ layer, was: oldValue }, sentenceId, word.id);
  if (!similar?.count || sentenceId !== state.sentence.id || state.mode) return undefined;
  const notice = getElement("notice");
  setText(notice.querySelector("b"), `${similar.count}${similar.count < similar.limit ? "" : "+"}`);
  setText(notice.querySelector("bdi"), `${word.form}: ${formatValue(layer, oldValue)} → ${formatValue(layer, newValue)}`);
  showNotice("similar");
  return { ...similar.query, value: newValue };
}

// The "word" queue leaves a sentence without Enter, so there choosing `sense` also confirms the word's lemma.
function buildLemmaConfirmations(word, sense) {
  const lemma = getCell(word, "lemma");
  const isConfirmed = setup.queue.queue === "word" && getLemmaLayer(word, sense) === "lemma" && lemma.state === "suggested";
  return isConfirmed ? [buildAnnotation(word, "lemma", lemma.value)] : [];
}

function annotateAndAdvance(layer, value) {
  const word = getCurrentWord();
  const oldLabel = getLabel(layer, getValue(word, layer));
  const newLabel = getLabel(layer, value);
  if (getNoticeName() !== "finished") showNotice();
  const confirmations = layer === "sense" ? buildLemmaConfirmations(word, value) : [];
  if (!annotateWord(layer, value, word, confirmations)) return;
  // A choice ends the "features" mode.
  updateState({ mode: "" });
  similarQuery = Promise.resolve();
  if (oldLabel && oldLabel !== newLabel && hasUsage(layer)) {
    similarQuery = offerSimilarWords(layer, oldLabel, newLabel).catch(ignoreError);
  }
  advanceCursor();
}

export const setTag = (tag) => annotateAndAdvance("tag", tag);

// The new sense keeps the span of the word's current sense, if there is one.
export function setSense(sense) {
  const span = getSenseSpan(getValue(getCurrentWord(), "sense") || sense);
  annotateAndAdvance("sense", joinSense(getSenseLabel(sense), span));
}

// Dismisses the unprojected sense under the cursor, or else gives the current word no value in the active layer.
export function selectNoValue() {
  const sourceWord = getActiveSourceWord();
  const layer = getActiveLayer();
  if (sourceWord) {
    if (dismissSourceSense(sourceWord)) goToRemainingItem();
  } else if (listLayers((spec) => spec.allows_empty && spec.is_free_text && spec.is_reviewable).includes(layer)) {
    annotateAndAdvance(layer, "");
  } else if (isUnderReview("sense")) {
    setSense("");
  }
}

// Answers the current item with the choice at `index` in the panel's list.
export async function selectChoice(index) {
  if (pendingSearch) await pendingSearch;
  const choice = listChoices()[index];
  if (!choice) return;
  const layer = getActiveLayer();
  if (choice.tokenId) {
    if (assignSourceSense(getActiveSourceWord(), choice.tokenId)) goToRemainingItem();
  } else if (layer === "sense" && !choice.hasOwnSpan) {
    setSense(choice.value);
  } else {
    annotateAndAdvance(layer, choice.value);
  }
}

function needsTag(word) {
  if (!isUnderReview("tag") || getValue(word, "tag") || getValue(word, "flag")) return false;
  return !["gold", "disputed"].includes(getCell(word, "tag").state);
}

// By the name of its notice, each reason why a word displays no single value that Enter could confirm.
const VALIDATION_BLOCKERS = {
  untagged: needsTag,
  undecided: (word) => isAdjudicating && Boolean(findDisputedLayer(word)),
};

// Returns the confirmations of `word`: the layers under review, and the lemma of its sense if one is displayed.
function buildConfirmations(word) {
  const layers = new Set(setup.layers);
  const lemmaLayer = getCell(word, "sense").state === "disputed" ? "" : getLemmaLayer(word);
  if (getValue(word, lemmaLayer)) layers.add(lemmaLayer);
  const skippedStates = isAdjudicating ? ["disputed", "gold"] : ["disputed"];
  const confirmedLayers = [...layers].filter((layer) => !skippedStates.includes(getCell(word, layer).state));
  return confirmedLayers.map((layer) => buildAnnotation(word, layer, getValue(word, layer)));
}

// Confirms the displayed values, and goes to the next sentence.
export async function validateSentence() {
  const { words, retired: isSuperseded, aside: isExcluded } = state.sentence;
  if (setup.may.judge && !isSuperseded && !isExcluded) {
    for (const [noticeName, isBlocked] of Object.entries(VALIDATION_BLOCKERS)) {
      const wordIndex = words.findIndex(isBlocked);
      if (wordIndex < 0) continue;
      updateState({ wordIndex });
      showNotice(noticeName);
      return;
    }
    const annotations = words.flatMap(buildConfirmations);
    const options = { isFinal: isAdjudicating, isLeaving: hasNextSentence() };
    if (annotations.length && !submitAnnotations(annotations, options)) return;
  }
  await goToNextSentence();
}
