// The dialogs for the sentence's history, the concordance, and text edits.
import { fetchFragment } from "../api.js";
import { similarQuery } from "./actions.js";
import { getSplitPreviewUrl, isSplitOffered, offerBatchSplit, submitBatchSplit } from "./batch-splits.js";
import { revertChange, runWrite } from "./changes.js";
import { moveCursor } from "./cursor.js";
import { getElement, getNoticeName, ignoreError, setText, setup } from "./dom.js";
import { reloadSentence, runAfterFlush } from "./navigation.js";
import { getCurrentWord, state } from "./state.js";

const fragmentDialog = getElement("fragment");
// Null if the viewer may not edit.
const editDialog = getElement("edit");
// What the edit dialog was opened on. It stays fixed through a retry, which is therefore the same write.
let editBase;
// Resolves once the offer that follows a split is displayed, if there is one.
let splitOffer;

function openDialog(dialog) {
  dialog.querySelector("[role=alert]").hidden = true;
  dialog.showModal();
}

// The dialog stays open, with all that was typed in it.
function showDialogError(dialog, error) {
  const alertNode = dialog.querySelector("[role=alert]");
  const unreachableText = getElement("notice").querySelector("[data-when=unreachable]").textContent;
  setText(alertNode, error.status ? error.message : unreachableText);
  alertNode.hidden = false;
}

async function openFragment(url) {
  getElement("fragment-content").replaceChildren(await runAfterFlush(() => fetchFragment(url)));
  openDialog(fragmentDialog);
  fragmentDialog.querySelector("[data-first]")?.focus();
}

const openConcordance = (query) => openFragment(`/corpora/${setup.corpus}/words/?${new URLSearchParams(query)}`);
export const openHistory = () => openFragment(`/sentences/${state.sentence.id}/history/`);
export const openOccurrences = () => openConcordance({ form: getCurrentWord().form });

export async function openSimilarWords() {
  const query = await similarQuery;
  await splitOffer;
  if (isSplitOffered()) await openFragment(getSplitPreviewUrl());
  else if (query && getNoticeName() === "similar") await openConcordance(query);
}

fragmentDialog.addEventListener("submit", async (event) => {
  if (event.target.id !== "batch-split") return;
  event.preventDefault();
  try {
    await submitBatchSplit(event.target);
  } catch (error) {
    if (error.status === 409) await openFragment(getSplitPreviewUrl()).catch(ignoreError);
    showDialogError(fragmentDialog, error);
  }
});

fragmentDialog.addEventListener("click", async ({ target }) => {
  if (!target.dataset.revert) return;
  try {
    await revertChange(Number(target.dataset.revert));
    fragmentDialog.close();
  } catch (error) {
    showDialogError(fragmentDialog, error);
  }
});

function captureEditBase() {
  const { id, text_version, version } = state.sentence;
  editBase = { sentenceId: id, form: getCurrentWord().form, fields: { token: getCurrentWord().id, text_version, version } };
}

export function openEditDialog() {
  if (!setup.may.edit) return;
  captureEditBase();
  getElement("edit-word").typed.value = getCurrentWord().form;
  getElement("edit-sentence").typed.value = state.sentence.text;
  editDialog.querySelector("[value=set-aside]").hidden = state.sentence.aside;
  editDialog.querySelector("[value=bring-back]").hidden = !state.sentence.aside;
  openDialog(editDialog);
}

function moveToFirstNewWord(oldWords) {
  const oldIds = new Set(oldWords.map((word) => word.id));
  const wordIndex = state.sentence.words.findIndex((word) => !oldIds.has(word.id));
  if (wordIndex >= 0) moveCursor({ wordIndex });
}

editDialog?.addEventListener("submit", async (event) => {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  if (state.isBusy) return;
  const edit = { kind: event.submitter.value, typed: event.target.typed.value, ...editBase.fields };
  const oldWords = state.sentence.words;
  try {
    await runWrite({ corpus: setup.corpus, path: `sentences/${editBase.sentenceId}/edits`, body: { edit } });
    editDialog.close();
    const { kind, typed } = edit;
    if (kind === "retype") moveToFirstNewWord(oldWords);
    if (["split", "multiword"].includes(kind)) splitOffer = offerBatchSplit({ kind, form: editBase.form, typed }).catch(ignoreError);
  } catch (error) {
    if (error.status === 409) await reloadSentence().then(captureEditBase, ignoreError);
    showDialogError(editDialog, error);
  }
});

function inferEditKind(typedText, form) {
  const typedWords = typedText.trim().split(/\s+/);
  if (typedWords.length === 1) return "respell";
  return typedWords.join("") === form.replace(/\s/g, "") ? "split" : "multiword";
}

// Enter in the word's input presses the button that matches what was typed.
getElement("edit-word")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "typed" || event.isComposing) return;
  event.preventDefault();
  const kind = inferEditKind(event.target.value, getCurrentWord().form);
  getElement("edit-word").querySelector(`[value=${kind}]`).click();
});

// A sentence has no line break, so Enter in its text area corrects the text.
getElement("edit-sentence")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "typed" || event.isComposing) return;
  event.preventDefault();
  getElement("edit-sentence").querySelector("[value=retype]").click();
});
