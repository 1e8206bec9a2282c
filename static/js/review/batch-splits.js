// "Split all like this": after a split, offers to repeat it on the word's other occurrences.
import { fetchFragment } from "../api.js";
import { runWrite } from "./changes.js";
import { getElement, getNoticeName, setText, setup, showNotice } from "./dom.js";
import { state } from "./state.js";

// The last split, as `{ kind, form, typed }`.
let pattern;

export const getSplitPreviewUrl = () => `/corpora/${setup.corpus}/splits/?${new URLSearchParams(pattern)}`;
export const isSplitOffered = () => getNoticeName() === "split-all";

// Shows the offer if any word matches, after the message of the last write.
export async function offerBatchSplit(newPattern = pattern) {
  pattern = newPattern;
  const sentenceId = state.sentence.id;
  const { count } = (await fetchFragment(getSplitPreviewUrl())).getElementById("batch-split").dataset;
  if (count === "0" || sentenceId !== state.sentence.id || state.mode) return;
  const offer = getElement("notice").querySelector("[data-when=split-all]");
  setText(offer.querySelector("span"), getElement("notice").querySelector("[data-when=text]").textContent);
  setText(offer.querySelector("b"), count);
  showNotice("split-all");
}

// Splits the words that are ticked in the preview `form`.
export async function submitBatchSplit(form) {
  const words = new FormData(form).getAll("item").map((item) => JSON.parse(item));
  if (!words.length || state.isBusy) return;
  await runWrite({ corpus: setup.corpus, path: `corpora/${setup.corpus}/splits`, body: { pattern, words }, isBatch: true });
  if (form.dataset.count.endsWith("+")) await offerBatchSplit();
}
