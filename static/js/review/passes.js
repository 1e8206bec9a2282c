// The pass: the layers that this reviewer sees and validates, among those that the corpus has under review.
import { getCell, getLinks, getSenseLabel, getSenseSpan, getValue, isUnreviewed } from "./cells.js";
import { getElement, setCookie, setup } from "./dom.js";
import { isUnderReview } from "./layers.js";
import { getLemmaLayer } from "./lemmas.js";

const passForm = getElement("pass");
export const isPartialPass = setup.other_layers.length > 0;

// Whether the links of `word` decide no sense: it has none, and is a function word, an auxiliary or inside a span.
function hasMinorLinks(word, spanIds) {
  const tag = getValue(word, "tag");
  const isFunctionWord = Boolean(tag) && !setup.head_scores[tag]?.n;
  return !getValue(word, "sense") && (isFunctionWord || spanIds.has(word.id));
}

// Whether a reviewer has given `word` the sense of a linked word of `source`, which confirms that link.
function hasConfirmedLink(word, source) {
  const sense = getSenseLabel(getValue(word, "sense"));
  if (!sense || isUnreviewed(getCell(word, "sense"))) return false;
  return source.some((sourceWord) => sourceWord.sense === sense && getLinks(word).includes(sourceWord.id));
}

// Removes the doubt marks of the other layers from `sentence`, so that Space does not stop on them. In a pass with
// senses, it also removes those of confirmed links, and of minor links, which would outnumber the doubtful senses.
export function clearOtherMarks(sentence) {
  const spanIds = new Set(sentence.words.flatMap((word) => getSenseSpan(getValue(word, "sense"))));
  for (const word of sentence.words) {
    const skipsLinks = isUnderReview("sense") && (hasMinorLinks(word, spanIds) || hasConfirmedLink(word, sentence.source));
    for (const layer of skipsLinks ? [...setup.other_layers, "links"] : setup.other_layers) {
      const cell = getCell(word, layer);
      if (cell.state !== "disputed" && layer !== getLemmaLayer(word)) cell.doubtful = false;
    }
  }
}

const listChosenLayers = () => new FormData(passForm).getAll("layers");

// Pages that open the screen without naming a pass read this cookie. It is empty if every layer on offer is chosen.
export function rememberPass() {
  const hasChoice = passForm?.querySelector("input:not(:checked)");
  setCookie(`pass-${setup.corpus}`, hasChoice ? listChosenLayers().join(".") : "");
}

passForm?.addEventListener("change", () => {
  passForm.querySelector("button").disabled = !listChosenLayers().length;
});
passForm?.addEventListener("submit", (event) => {
  event.preventDefault();
  location.search = new URLSearchParams({ ...setup.queue, layers: listChosenLayers().join(",") });
});
