// Sends the writes that wait for the server (undo, redo, text edits and batches), and displays their results.
import { setBatchResultHandler } from "../concordance.js";
import * as outbox from "../outbox.js";
import { getUnconfirmedWrite, sendWrite } from "../writes.js";
import { similarQuery } from "./actions.js";
import { findWord } from "./cells.js";
import { openConflict } from "./conflicts.js";
import { getElement, ignoreError, setup, showNotice } from "./dom.js";
import { discardPrefetched, getLastTokenId, getPreviousSentenceId, reloadQueue, showSentence } from "./navigation.js";
import { getCurrentWord, state, updateState } from "./state.js";

let lastQueuedWrite = Promise.resolve();

// Returns the id of the word to select: the only word that an undo concerns, or else the one that was selected.
function chooseTokenId({ sheet: sentence, token, target }) {
  if (target?.word_count === 1) return token;
  if (sentence.id !== state.sentence.id) return getLastTokenId(sentence.id);
  const word = findWord(sentence, getCurrentWord().id) ?? sentence.words[state.wordIndex] ?? sentence.words.at(-1);
  return word.id;
}

// The reviewer stays on the current sentence, unless the change concerns only the previous one, or removes this one.
async function showChange(response) {
  const { sheet: sentence, target, message } = response;
  const isBatch = target?.sentence_count > 1;
  const isNearby = !isBatch && [state.sentence.id, getPreviousSentenceId()].includes(sentence.id);
  discardPrefetched(sentence.id);
  if (!isNearby) await reloadQueue();
  if (isNearby || state.sentence.retired) showSentence(sentence, chooseTokenId(response));
  // An offer of similar words that is still loading would replace the message.
  await similarQuery;
  showNotice(message && "text", message);
}

async function showBatch({ message }) {
  await reloadQueue();
  getElement("fragment").close();
  showNotice("text", message);
}

// `write` is as in writes.js, and has `isBatch` if an API call changes many sentences. Keys are ignored until the server responds.
export async function runWrite(write) {
  updateState({ isBusy: true });
  try {
    await sendWrite(write, write.fields || write.isBatch ? showBatch : showChange);
  } catch (error) {
    // The server may have applied the write, and the next annotation must be based on the right version.
    if (!error.status) reloadQueue().catch(ignoreError);
    throw error;
  } finally {
    updateState({ isBusy: false });
  }
}

// Runs `action` after those already queued, so that each of several quick presses takes effect.
function queueWrite(action) {
  lastQueuedWrite = lastQueuedWrite.catch(ignoreError).then(action);
  return lastQueuedWrite;
}

function queueCorpusWrite(endpoint, body) {
  return queueWrite(() => runWrite({ corpus: setup.corpus, path: `corpora/${setup.corpus}/${endpoint}`, body }));
}

// The server lacks the annotations that are in conflict, so it would undo an earlier one.
export const undoLastChange = () => (outbox.getState() === "conflict" ? openConflict() : queueCorpusWrite("undo", {}));
export const redoLastChange = () => queueCorpusWrite("redo", {});
export const revertChange = (changeId) => queueCorpusWrite("undo", { change: changeId });

export function retryWrite() {
  return queueWrite(() => {
    const write = getUnconfirmedWrite(setup.corpus);
    return write && runWrite(write);
  });
}

setBatchResultHandler(showBatch);
