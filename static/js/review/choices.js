// The values that are offered for the current word: suggestions, its values elsewhere, or the results of a sense search.
import { callApi } from "../api.js";
import { formatPercent } from "../numbers.js";
import { getCell, getLabel, getSenseLabel, getSenseSpan, getValue } from "./cells.js";
import { getActiveLayer, getActiveSourceWord } from "./cursor.js";
import { getElement, ignoreError, setup, showError, showNotice } from "./dom.js";
import { listFeatureSets } from "./feature-sets.js";
import { hasPickedPairs } from "./features.js";
import { hasUsage } from "./layers.js";
import { scoreHead } from "./reprojection.js";
import { loadSenseDetails } from "./sense-details.js";
import { getCurrentWord, senseDescriptions, state } from "./state.js";
import { listHeadCandidates } from "./unprojected.js";

const DEBOUNCE_MILLISECONDS = 150;
// How many choices have a digit key at one time.
export const DIGIT_KEY_COUNT = 9;

// Emits "change" when a lookup has returned.
export const lookupEvents = new EventTarget();
// What has been fetched for one layer of one word: its `key`, its `usage`, `searchText`, and the
// `searchResults` of `resultsText`. `pageIndex` is the page of choices that has the digit keys.
// The object is replaced when the word changes, so a late response is written to one that is no longer read.
export let lookups = {};
// The sense search that a digit key must wait for.
export let pendingSearch = null;
let usageTimer;
let searchTimer;

function listOptions(layer) {
  const { usage, searchResults } = layer === getActiveLayer() ? lookups : {};
  if (searchResults) return searchResults.map((value) => ({ value }));
  const usageOptions = usage?.values.map(({ value }) => ({ value, origin: "elsewhere" })) ?? [];
  const value = getValue(getCurrentWord(), layer);
  const ownOptions = getCell(getCurrentWord(), layer).options ?? [];
  const displayedOptions = value ? [{ value }] : [];
  if (layer !== "feats") return [...ownOptions, ...usageOptions, ...displayedOptions];
  const tagOptions = listFeatureSets(getCurrentWord()).map((other) => ({ value: other, origin: "same-tag" }));
  // The usage arrives late, so it comes last, where it does not renumber what is being read.
  return [...ownOptions, ...displayedOptions, ...tagOptions, ...usageOptions].filter((option) => hasPickedPairs(option.value));
}

function formatReason({ who, origin, confidence }) {
  const percent = confidence === undefined ? "" : formatPercent(confidence);
  return who ?? `${setup.names[origin] ?? ""} ${percent}`.trim();
}

// Returns `{ value, hasOwnSpan, reasons }` for each distinct value that is offered in `layer`.
export function listValues(layer) {
  const choices = [];
  for (const option of listOptions(layer)) {
    // Users who agree on a sense can differ on its span, so their values are compared whole.
    const isFromUser = Boolean(option.who);
    const isExpression = option.origin === "lexicon" && getSenseSpan(option.value).length > 0;
    const getKey = (value) => (isFromUser ? value : getLabel(layer, value));
    let choice = choices.find((other) => getKey(other.value) === getKey(option.value));
    if (!choice) {
      choice = { value: option.value, hasOwnSpan: isFromUser || isExpression, reasons: [] };
      choices.push(choice);
    }
    const reason = formatReason(option);
    const isRedundant = ["elsewhere", "same-tag"].includes(option.origin) && choice.reasons.length > 0;
    if (reason && !isRedundant) choice.reasons.push(reason);
  }
  return choices;
}

// Returns the panel's list: `listValues` of the active layer or, on an unprojected sense, a `{ tokenId }` for each word.
export function listChoices() {
  const sourceWord = getActiveSourceWord();
  if (!sourceWord) return listValues(getActiveLayer());
  return listHeadCandidates(sourceWord).map((word) => ({ tokenId: word.id, reasons: [] }));
}

// Returns the index of the choice whose key is 1.
export const getFirstKeyedIndex = () => (lookups.pageIndex ?? 0) * DIGIT_KEY_COUNT;

// Gives the digit keys to the next page of choices (`step` 1) or the previous one (-1).
export function turnChoicePage(step) {
  const pageIndex = (lookups.pageIndex ?? 0) + step;
  if (pageIndex < 0 || pageIndex * DIGIT_KEY_COUNT >= listChoices().length) return;
  lookups.pageIndex = pageIndex;
  reportLookupChange();
}

// Returns the labels of the senses that have a digit key, or of the unprojected sense.
export function listDisplayedSenses() {
  const sourceWord = getActiveSourceWord();
  if (sourceWord) return [sourceWord.sense];
  if (getActiveLayer() !== "sense") return [];
  return listChoices().slice(getFirstKeyedIndex()).slice(0, DIGIT_KEY_COUNT).map((choice) => getSenseLabel(choice.value));
}

function loadDisplayedDetails() {
  const senses = listDisplayedSenses();
  if (senses.length) loadSenseDetails(senses);
}

function reportLookupChange() {
  lookupEvents.dispatchEvent(new Event("change"));
  loadDisplayedDetails();
}

export function fetchUsage(query, sentenceId = state.sentence.id, tokenId = getCurrentWord().id) {
  return callApi(`sentences/${sentenceId}/words/${tokenId}/usage`, { query });
}

async function loadUsage(layer) {
  const requestLookups = lookups;
  requestLookups.usage = await fetchUsage({ layer });
  Object.assign(senseDescriptions, requestLookups.usage.senses);
  reportLookupChange();
}

// Starts new lookups if the current item has changed.
export function updateLookups() {
  const layer = getActiveLayer();
  const sourceWord = getActiveSourceWord();
  const key = `${state.sentence.id}:${getCurrentWord().id}:${sourceWord?.id ?? layer}`;
  if (lookups.key === key) return;
  lookups = { key };
  getElement("search")?.reset();
  clearTimeout(usageTimer);
  if (sourceWord) usageTimer = setTimeout(loadDisplayedDetails, DEBOUNCE_MILLISECONDS);
  else if (hasUsage(layer)) usageTimer = setTimeout(() => loadUsage(layer).catch(ignoreError), DEBOUNCE_MILLISECONDS);
}

async function searchSenses(text) {
  const requestLookups = lookups;
  requestLookups.searchText = text;
  const response = text.trim() ? await callApi(`corpora/${setup.corpus}/senses`, { query: { q: text } }) : {};
  if (requestLookups.searchText !== text) return;
  Object.assign(senseDescriptions, response.senses);
  // The synsets whose part of speech fits the word's tag come first, after the senses that people have defined.
  const getRank = (sense) => (/^\d/.test(sense) ? -scoreHead(getCurrentWord(), sense) : -Number.MAX_SAFE_INTEGER);
  requestLookups.searchResults = response.values?.toSorted((a, b) => getRank(a) - getRank(b));
  requestLookups.resultsText = text;
  requestLookups.pageIndex = 0;
  showNotice(response.values?.length === 0 ? "no-match" : "");
  reportLookupChange();
}

// Whether a digit that is typed in the search input chooses a result. It cannot in a synset id or a sense key.
export function canChooseResult() {
  const text = getElement("search").q.value;
  return text === lookups.resultsText && lookups.searchResults?.length > 0 && /^\p{L}[\p{L} '’-]+$/u.test(text);
}

export function clearSearch() {
  getElement("search")?.reset();
  if (lookups.searchResults) searchSenses("");
}

getElement("search")?.addEventListener("input", (event) => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => searchSenses(event.target.value).catch(showError), DEBOUNCE_MILLISECONDS);
});

// Enter returns the focus to the sentence, so that a digit key can choose among the results.
getElement("search")?.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(searchTimer);
  pendingSearch = searchSenses(event.target.q.value).catch(showError).finally(() => (pendingSearch = null));
  getElement("target").focus();
});
