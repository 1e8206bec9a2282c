// Blocks answers on a sentence that has only just appeared, so that a double press cannot answer for unseen words.
import { getElement } from "./dom.js";
import { events, state } from "./state.js";

// Counted from the first paint. It is longer than the gap in a double press, and shorter than a reaction to the text.
const GUARD_MILLISECONDS = 200;
let displayedKey = "";

export const isGuarded = () => getElement("target").dataset.guarded !== "false";

function setGuarded(value) {
  getElement("target").dataset.guarded = value;
  document.querySelector("[data-command=validate]")?.setAttribute("aria-disabled", value);
}

events.addEventListener("change", () => {
  const sentenceKey = `${state.sentence.id}:${state.sentence.text_version}`;
  if (sentenceKey === displayedKey) return;
  displayedKey = sentenceKey;
  setGuarded(true);
  requestAnimationFrame(() => setTimeout(() => sentenceKey === displayedKey && setGuarded(false), GUARD_MILLISECONDS));
});
