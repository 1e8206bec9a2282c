// What is fetched for the senses in the panel's list: validated examples and, on request, translated definitions.
import { callApi } from "../api.js";
import { getElement, ignoreError, setup, showError } from "./dom.js";
import { state } from "./state.js";

// The server's limit for one request.
const MAX_REQUESTED_SENSES = 12;

// Emits "change" when a request has returned.
export const detailEvents = new EventTarget();
// By synset id. A null marks a translation that has been requested.
const translations = new Map();
// The examples by synset id, for the sentence `sentenceId`, which is not its own example.
let examples = { sentenceId: 0, bySense: new Map() };
let isTranslating = false;
let translatorPromise;

export const getExamples = (sense) => (examples.sentenceId === state.sentence.id && examples.bySense.get(sense)) || [];
export const getTranslation = (sense) => (isTranslating && translations.get(sense)) || "";

// Stores in `cache` what `fetchValues` gives for those of `senses` that it lacks.
async function fillCache(cache, senses, fetchValues) {
  const missingSenses = senses.filter((sense) => /^\d{8}-.$/.test(sense) && !cache.has(sense)).slice(0, MAX_REQUESTED_SENSES);
  if (!missingSenses.length) return;
  for (const sense of missingSenses) cache.set(sense, null);
  try {
    const values = await fetchValues({ senses: missingSenses.join(",") });
    for (const sense of missingSenses) cache.set(sense, values[sense]);
  } catch (error) {
    for (const sense of missingSenses) cache.delete(sense);
    throw error;
  }
  detailEvents.dispatchEvent(new Event("change"));
}

const fetchTranslations = (query) => callApi(`corpora/${setup.corpus}/sense-translations`, { query });

async function offerTranslation() {
  const { language } = await fetchTranslations({});
  getElement("translate").hidden = !language;
}

export function loadSenseDetails(senses) {
  const sentenceId = state.sentence.id;
  if (examples.sentenceId !== sentenceId) examples = { sentenceId, bySense: new Map() };
  fillCache(examples.bySense, senses, (query) => callApi(`sentences/${sentenceId}/sense-examples`, { query })).catch(ignoreError);
  translatorPromise ??= offerTranslation().catch(() => (translatorPromise = undefined));
  if (!isTranslating) return;
  fillCache(translations, senses, async (query) => (await fetchTranslations(query)).definitions).catch((error) => {
    setTranslating(false);
    showError(error);
  });
}

function setTranslating(value) {
  isTranslating = value;
  getElement("translate").ariaPressed = value;
  detailEvents.dispatchEvent(new Event("change"));
}

// Definitions stay translated for the following words, until this is called again.
export function toggleTranslation(senses) {
  setTranslating(!isTranslating);
  loadSenseDetails(senses);
}

// Call this when the pivot language changes.
export function clearTranslations() {
  translations.clear();
  translatorPromise = undefined;
}
