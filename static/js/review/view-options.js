// How the reviewer has chosen to see a corpus. The browser remembers each option.
import { getElement, setup } from "./dom.js";
import { isUnderReview, listLayers } from "./layers.js";
import { updateState } from "./state.js";

// With more layers under review than this, a word a row is easier to read than rows under each word.
const MAX_INLINE_LAYERS = 2;
const STORAGE_KEY = `review-view:${setup.corpus}:${setup.layers}`;
const reviewedColumns = listLayers((spec) => isUnderReview(spec.name) && !spec.has_source_ids);

export const viewOptions = {
  table: reviewedColumns.length > MAX_INLINE_LAYERS || isUnderReview("feats"),
  transposition: true,
  details: false,
  ...JSON.parse(localStorage.getItem(STORAGE_KEY)),
};

export function toggleViewOption(name) {
  viewOptions[name] = !viewOptions[name];
  updateState();
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(viewOptions));
  } catch {
    // The storage is full, so the option lasts until the page is closed.
  }
}

export function drawViewOptions() {
  getElement("sides").classList.toggle("table", viewOptions.table);
  for (const [name, isOn] of Object.entries(viewOptions)) {
    document.querySelector(`[data-command=${name}]`)?.setAttribute("aria-pressed", isOn);
  }
}
