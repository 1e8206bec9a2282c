// The lemma that is displayed and validated with each sense: the word's own, or its multiword expression's.
import { getCell, getSenseLabel, getSenseSpan, getValue } from "./cells.js";
import { isUnderReview } from "./layers.js";

// Its value ends with its span, as a sense's does: "taux d'intérêt|7,8".
export const EXPRESSION_LEMMA = "expression_lemma";

// Returns the layer that holds the lemma of `word` in `sense`, or "" if `sense` is empty, an error label or not under review.
export function getLemmaLayer(word, sense = getValue(word, "sense")) {
  if (!isUnderReview("sense") || !/^(\d|new:)/.test(sense)) return "";
  return getSenseSpan(sense).length ? EXPRESSION_LEMMA : "lemma";
}

export const stripLemmaSpan = (layer, value) => (layer === EXPRESSION_LEMMA ? getSenseLabel(value) : value);
export const appendSpan = (word, lemma) => `${lemma}|${getSenseSpan(getValue(word, "sense"))}`;

// Returns the lemma of `head` among the written forms of its span. It is wrong wherever those agree with an inflected head.
function composeLemma(head, words) {
  const headLemma = (getValue(head, "lemma") || head.form).replaceAll("_", " ");
  if (headLemma.split(" ").length > head.form.split(/[ _]/).length) return headLemma;
  const span = getSenseSpan(getValue(head, "sense"));

  function formatWord(word) {
    if (word === head) return headLemma;
    return getValue(word, "tag") === "PROPN" ? word.form : word.form.toLowerCase();
  }

  const text = words.filter((word) => word === head || span.includes(word.id)).map(formatWord).join(" ");
  // No space follows an apostrophe, or surrounds a hyphen.
  return text.replaceAll(/(?<=['’-]) | (?=-)/g, "").replaceAll("|", "/");
}

// Gives each expression of the sentence a doubtful suggestion, unless it has a lemma for its current span.
export function suggestExpressionLemmas({ words }) {
  for (const word of words) {
    if (getLemmaLayer(word) !== EXPRESSION_LEMMA) {
      delete word.cells[EXPRESSION_LEMMA];
      continue;
    }
    const lemma = getValue(word, EXPRESSION_LEMMA);
    const matchesSpan = lemma === appendSpan(word, getSenseLabel(lemma));
    if (matchesSpan || getCell(word, EXPRESSION_LEMMA).state === "disputed") continue;
    word.cells[EXPRESSION_LEMMA] = { value: appendSpan(word, composeLemma(word, words)), state: "suggested", doubtful: true };
  }
}
