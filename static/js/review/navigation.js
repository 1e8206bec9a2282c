// Moves through the queue of sentences, and prefetches the next few.
import { callApi, fetchSentence } from "../api.js";
import * as outbox from "../outbox.js";
import { hasNote, isDoubtful } from "./cells.js";
import { ignoreError, setup, showError, showNotice } from "./dom.js";
import { clearOtherMarks } from "./passes.js";
import { events, foldForm, getCurrentWord, isOlderCopy, refreshSentence, state, updateState } from "./state.js";

const PREFETCH_COUNT = 3;
// How many visited sentence ids a request lists, so that the queue does not serve skipped sentences again.
const MAX_SEEN_IDS = 300;
const RETRY_MILLISECONDS = 1500;
// Browsers limit how often the URL may change, and an arrow key repeats faster than that.
const URL_DEBOUNCE_MILLISECONDS = 300;

let visitedIds = [];
let prefetched = [];
let prefetchPromise = null;
// Incremented to discard the responses of prefetches in flight.
let prefetchGeneration = 0;
let lastOccurrenceReload = Promise.resolve();
let isReloadingOutdated = false;
let urlTimer;
// By sentence id, the token id of the current word when the reviewer left that sentence.
const lastTokenIds = new Map();

export const hasNextSentence = () => prefetched.length > 0;
export const getPreviousSentenceId = () => visitedIds.at(-1);
export const getLastTokenId = (sentenceId) => lastTokenIds.get(sentenceId);
// Whether `word` has the form that the "word" queue follows.
export const isQueueWord = (word) => word.form.toLowerCase() === setup.queue.word?.toLowerCase();

function findInitialIndex(words, tokenId) {
  const predicates = [(word) => word.id === tokenId, isQueueWord, (word) => hasNote(word, "flag"), isDoubtful];
  return predicates.map((predicate) => words.findIndex(predicate)).find((index) => index >= 0) ?? 0;
}

// Displays `sentence`, with the word `tokenId` as the current one if it is given.
export function showSentence(sentence, tokenId) {
  clearOtherMarks(sentence);
  // A prefetched copy would lack the work that is about to be done.
  prefetched = prefetched.filter((other) => other.id !== sentence.id);
  updateState({ savedSentence: sentence, wordIndex: 0, mode: "" });
  updateState({ wordIndex: findInitialIndex(state.sentence.words, tokenId), isBusy: false });
  // Both run after the paint, which the reviewer is waiting for.
  requestAnimationFrame(() => setTimeout(() => {
    updateUrl();
    prefetchSentences().catch(ignoreError);
  }));
}

// Resolves to false at the end of the queue.
async function prefetchSentence() {
  const generation = prefetchGeneration;
  const lastSentence = prefetched.at(-1) ?? state.savedSentence;
  const seenIds = [...visitedIds.slice(-MAX_SEEN_IDS), state.savedSentence.id, ...prefetched.map(({ id }) => id)];
  const query = { ...setup.queue, after: lastSentence.id, seen: seenIds.join(",") };
  const { sheet: sentence } = await callApi(`corpora/${setup.corpus}/next`, { query });
  if (generation !== prefetchGeneration) return true;
  if (sentence) prefetched.push(sentence);
  return Boolean(sentence);
}

async function prefetchSentences(count = PREFETCH_COUNT) {
  while (prefetched.length < count) {
    prefetchPromise ??= prefetchSentence().finally(() => (prefetchPromise = null));
    if (!(await prefetchPromise)) return;
  }
}

// Call this after a write that may have changed other sentences. The queue may serve the sentence `reopenedId` again.
export function discardPrefetched(reopenedId) {
  visitedIds = visitedIds.filter((id) => id !== reopenedId);
  prefetched = [];
  prefetchGeneration += 1;
}

// Resolves to whether there is a next sentence. It retries until the server responds.
async function waitForNextSentence() {
  while (!prefetched.length) {
    updateState({ isBusy: true });
    try {
      await prefetchSentences(1);
      if (prefetched.length) break;
      showNotice("finished");
      return false;
    } catch (error) {
      if (error.status < 500 && error.status !== 401) {
        showError(error);
        return false;
      }
      showNotice("waiting");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
  return true;
}

export async function goToNextSentence() {
  // With a prefetched sentence nothing is awaited, so the change happens within the key's event.
  if (!prefetched.length && !(await waitForNextSentence())) {
    updateState({ isBusy: false });
    return;
  }
  showNotice();
  visitedIds.push(state.savedSentence.id);
  lastTokenIds.set(state.savedSentence.id, getCurrentWord().id);
  showSentence(prefetched.shift());
}

// Runs `request` once the server has all earlier annotations. Keys are ignored until it resolves.
export async function runAfterFlush(request) {
  updateState({ isBusy: true });
  try {
    await outbox.requireFlush();
    return await request();
  } finally {
    updateState({ isBusy: false });
  }
}

export async function goToPreviousSentence() {
  if (!visitedIds.length) {
    showNotice("no-back");
    return;
  }
  const sentence = await runAfterFlush(() => fetchSentence(getPreviousSentenceId()));
  visitedIds.pop();
  discardPrefetched();
  showNotice();
  showSentence(sentence);
}

export async function reloadSentence() {
  const missingEntries = outbox.getMissingEntries(state.savedSentence);
  const sentence = await fetchSentence(state.savedSentence.id);
  outbox.forgetAcknowledgements(sentence.id, missingEntries);
  refreshSentence(sentence);
}

// Resolves once the current sentence is up to date. The next ones are prefetched again in the background.
export async function reloadQueue() {
  await reloadSentence();
  discardPrefetched();
  prefetchSentences().catch(ignoreError);
}

// An entry can be acknowledged without an updated sentence: it was sent late, or by another tab.
async function reloadOutdatedSentence() {
  if (isReloadingOutdated) return;
  isReloadingOutdated = true;
  try {
    while (outbox.getMissingEntries(state.savedSentence).length) await reloadSentence();
  } finally {
    isReloadingOutdated = false;
  }
}

// Reloads the other sentences in which a form that the outbox's `entry` corrected now has that answer as a suggestion.
async function reloadOccurrences({ submission, forms }) {
  const corrections = submission.replies.filter(({ token, value, shown }) => value !== shown && forms[token]);
  const answeredForms = corrections.map(({ token }) => foldForm(forms[token]));
  // A prefetch in flight may have been read before the correction was stored.
  await prefetchPromise?.catch(ignoreError);
  for (const { id, words } of [state.savedSentence, ...prefetched]) {
    if (id === submission.sentence || !words.some((word) => answeredForms.includes(foldForm(word.form)))) continue;
    const sentence = await fetchSentence(id);
    prefetched = prefetched.map((other) => (other.id === id && !isOlderCopy(sentence, other) ? sentence : other));
    refreshSentence(sentence, answeredForms);
  }
}

outbox.events.addEventListener("acknowledged", ({ detail: entry }) => {
  lastOccurrenceReload = lastOccurrenceReload.then(() => reloadOccurrences(entry)).catch(ignoreError);
});

function updateUrl() {
  const query = new URLSearchParams(setup.queue).toString();
  const url = `/sentences/${state.savedSentence.id}/${query && `?${query}`}#w${getCurrentWord().id}`;
  if (!location.href.endsWith(url)) history.replaceState(null, "", url);
}

events.addEventListener("change", () => {
  reloadOutdatedSentence().catch(ignoreError);
  clearTimeout(urlTimer);
  urlTimer = setTimeout(updateUrl, URL_DEBOUNCE_MILLISECONDS);
});

// Back and Forward can restore the page, with the sentence that it embeds, from a cache.
addEventListener("pageshow", ({ persisted }) => {
  const isRestored = persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (isRestored || outbox.wasAcknowledgedDuringNavigation()) reloadQueue().catch(ignoreError);
});
