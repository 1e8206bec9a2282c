// Writes that wait for the server's response: undo, redo, text edits and batches. Answers go through the outbox instead.
//
// A write is `{ corpus, path, body }` for the API, or `{ corpus, url, fields }` for a form. It is stored with its
// idempotency key until its result is on screen. Repeating it meanwhile, even after a reload, reuses that key.
import { callApi, classifyError, createIdempotencyKey, postForm } from "./api.js";
import * as outbox from "./outbox.js";

const STORAGE_KEY = `unconfirmed-write:${document.body.dataset.site}:${outbox.userId}`;
let inFlightCount = 0;

const readStoredWrite = () => JSON.parse(sessionStorage.getItem(STORAGE_KEY));
const clearStoredWrite = () => sessionStorage.removeItem(STORAGE_KEY);
const emitChange = () => outbox.events.dispatchEvent(new Event("change"));

// The last write in `corpus`, if it is unknown whether the server applied it.
export function getUnconfirmedWrite(corpus) {
  const write = readStoredWrite()?.write;
  return write?.corpus === corpus ? write : undefined;
}

// A state of the outbox, or "unconfirmed". It is "saved" only if no write of either kind is outstanding.
export function getSaveState(corpus) {
  const outboxState = outbox.getState();
  if (outboxState !== "saved") return outboxState;
  if (inFlightCount) return "saving";
  return getUnconfirmedWrite(corpus) ? "unconfirmed" : "saved";
}

function reserveIdempotencyKey(write) {
  const stored = readStoredWrite();
  const isRetry = JSON.stringify(stored?.write) === JSON.stringify(write);
  const idempotencyKey = isRetry ? stored.idempotencyKey : createIdempotencyKey();
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ write, idempotencyKey }));
  return idempotencyKey;
}

function postWrite({ path, body, url, fields }, idempotencyKey) {
  if (fields) return postForm(url, [...fields, ["request", idempotencyKey]]);
  return callApi(path, { body: { ...body, author: outbox.userId, request: idempotencyKey } });
}

// Sends `write` after the outbox's entries, and passes the response to `showResult`. Throws if any of that fails.
export async function sendWrite(write, showResult) {
  const idempotencyKey = reserveIdempotencyKey(write);
  inFlightCount += 1;
  emitChange();
  try {
    await outbox.requireFlush();
    await showResult(await postWrite(write, idempotencyKey));
    clearStoredWrite();
  } catch (error) {
    if (classifyError(error) === "rejected") clearStoredWrite();
    throw error;
  } finally {
    inFlightCount -= 1;
    emitChange();
  }
}

// After a new answer, an undo refers to that answer and is no longer a retry.
outbox.events.addEventListener("added", clearStoredWrite);
