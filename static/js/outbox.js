// The outbox: annotations wait in localStorage until the server acknowledges them. Every page sends pending entries.
//
// An entry is `{ corpus, submission, forms, request, leaving, refusal }`. Entries outlive an upgrade, so these keys must
// not change. `request` is an idempotency key, so an entry that is sent twice, or from two tabs, is applied once.
// `leaving` means that no updated sentence is needed in the response. `refusal` is the server's error message, if any.
import { callApi, classifyError, createIdempotencyKey } from "./api.js";

export const userId = Number(document.body.dataset.user);
// `site` distinguishes two installations that are served at different times from one origin.
const KEY_PREFIX = `outbox:${document.body.dataset.site}:${userId}:`;
// A storage key continues with a sequence number of this width, so that keys sort in submission order.
const SEQUENCE_DIGITS = 12;
const RETRY_MILLISECONDS = 1500;
const ACKNOWLEDGED_AT_KEY = "outbox-acknowledged-at";

// Emits "added", "change", "rejected", "acknowledged" with the entry as `detail`, and "saved" with the updated sentence.
export const events = new EventTarget();
// The result of `classifyError` for the last attempt, or "" if it reached the server.
let connectionError = "";
let sendPromise = null;
let retryTimer;
// By sentence id, the entries that have left the outbox since this page was loaded.
const acknowledgedEntries = new Map();

function emitEvent(name, detail) {
  events.dispatchEvent(new CustomEvent(name, { detail }));
}

// Returns the pending entries, oldest first, each with its storage `key`.
export function listEntries() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
  const entries = keys.sort().map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }));
  // Another tab can remove an entry between the two reads.
  return entries.filter((entry) => entry.request);
}

export function listSentenceEntries(sentenceId) {
  return listEntries().filter((entry) => entry.submission.sentence === sentenceId);
}

function recordAcknowledgement(entry) {
  const sentenceId = entry.submission.sentence;
  const recorded = [...(acknowledgedEntries.get(sentenceId) ?? []), entry];
  recorded.sort((a, b) => a.submission.version - b.submission.version);
  acknowledgedEntries.set(sentenceId, recorded);
  emitEvent("acknowledged", entry);
}

// Returns the acknowledged entries that `sentence` lacks, because it was loaded before the server applied them.
export function getMissingEntries(sentence) {
  const recorded = acknowledgedEntries.get(sentence.id) ?? [];
  return recorded.filter((entry) => entry.submission.version >= sentence.version);
}

// Call this once a sentence that was requested after the acknowledgement of `confirmedEntries` has arrived.
export function forgetAcknowledgements(sentenceId, confirmedEntries) {
  const recorded = acknowledgedEntries.get(sentenceId) ?? [];
  acknowledgedEntries.set(sentenceId, recorded.filter((entry) => !confirmedEntries.includes(entry)));
}

// Returns the entries to draw over `sentence`, oldest first.
export function getOverlayEntries(sentence) {
  return [...getMissingEntries(sentence), ...listSentenceEntries(sentence.id)];
}

// The previous page of this tab continues to send while the server renders this one.
export function wasAcknowledgedDuringNavigation() {
  return Number(sessionStorage.getItem(ACKNOWLEDGED_AT_KEY)) >= Math.floor(performance.timeOrigin);
}

// Returns "saved", "saving", "conflict", or a connection error of `classifyError`.
export function getState() {
  const entries = listEntries();
  if (!entries.length) return "saved";
  if (entries.some((entry) => entry.refusal)) return "conflict";
  return connectionError || "saving";
}

// Stores `entry` and schedules its sending. Throws if localStorage is full.
export function addEntry(entry) {
  const lastKey = listEntries().at(-1)?.key ?? "";
  const lastNumber = Number(lastKey.slice(KEY_PREFIX.length, KEY_PREFIX.length + SEQUENCE_DIGITS));
  const sequence = String(lastNumber + 1).padStart(SEQUENCE_DIGITS, "0");
  const request = createIdempotencyKey();
  localStorage.setItem(`${KEY_PREFIX}${sequence}:${request}`, JSON.stringify({ ...entry, request }));
  emitEvent("added");
  emitEvent("change");
  // In a later task, so that the screen shows the annotation first.
  setTimeout(flushEntries);
}

export function removeEntries(entries) {
  for (const entry of entries) localStorage.removeItem(entry.key);
  emitEvent("change");
}

// A rejected entry blocks the later ones of its sentence, whose versions depend on it. Other sentences are not blocked.
function findNextEntry() {
  const entries = listEntries();
  const rejectedEntries = entries.filter((entry) => entry.refusal);
  const blockedSentenceIds = new Set(rejectedEntries.map((entry) => entry.submission.sentence));
  return entries.find((entry) => !blockedSentenceIds.has(entry.submission.sentence));
}

// Resolves to "" if the server accepted or rejected `entry`, and otherwise to the connection error.
async function sendEntry(entry) {
  try {
    const body = { request: entry.request, author: userId, submissions: [entry.submission], sheet: !entry.leaving };
    const { sheet: sentence } = await callApi(`corpora/${entry.corpus}/judgements`, { body });
    recordAcknowledgement(entry);
    localStorage.removeItem(entry.key);
    sessionStorage.setItem(ACKNOWLEDGED_AT_KEY, Date.now());
    if (sentence) emitEvent("saved", sentence);
    return "";
  } catch (error) {
    const errorKind = classifyError(error);
    if (errorKind !== "rejected") return errorKind;
    localStorage.setItem(entry.key, JSON.stringify({ ...entry, refusal: error.message }));
    emitEvent("rejected");
    return "";
  }
}

async function sendEntries() {
  clearTimeout(retryTimer);
  for (let entry = findNextEntry(); entry; entry = findNextEntry()) {
    connectionError = await sendEntry(entry);
    emitEvent("change");
    if (connectionError) {
      retryTimer = setTimeout(flushEntries, RETRY_MILLISECONDS);
      return;
    }
  }
}

// Sends every entry that is not blocked. Resolves to false if a connection error stopped that.
export async function flushEntries() {
  sendPromise ??= sendEntries().finally(() => (sendPromise = null));
  await sendPromise;
  if (!findNextEntry()) return true;
  if (connectionError) return false;
  // An entry was added just as the previous run ended.
  return flushEntries();
}

// For a request that needs the server to have all earlier annotations. Throws if they cannot be sent.
export async function requireFlush() {
  if (!(await flushEntries())) throw new Error("The outbox could not be sent.");
}

addEventListener("online", flushEntries);
addEventListener("storage", ({ key, oldValue, newValue }) => {
  const wasSentByOtherTab = key?.startsWith(KEY_PREFIX) && newValue === null;
  if (wasSentByOtherTab) recordAcknowledgement(JSON.parse(oldValue));
  emitEvent("change");
});
// By then the page's other modules have added their listeners.
addEventListener("DOMContentLoaded", flushEntries);
