// Formats the values of layers for display.
import { getSenseLabel, parseIds } from "./cells.js";
import { stripLemmaSpan } from "./lemmas.js";
import { senseDescriptions, state } from "./state.js";
import { DISMISSED_SENSES } from "./unprojected.js";

const EMPTY_VALUE = "–";

// Returns the lemmas of a synset, the name of an error label, or the definition of a new sense.
export function getSenseName(sense) {
  const label = getSenseLabel(sense);
  return senseDescriptions[label]?.name ?? label.replace(/^new:/, "");
}

// Returns one name for `sense` on a word whose lemma is `lemma`: a synonym in the corpus's language, or else a word of the
// pivot language or of English.
export function getShortSenseName(sense, lemma = "") {
  const { synonyms = "", pivot = "" } = senseDescriptions[getSenseLabel(sense)] ?? {};
  const names = [synonyms, pivot, getSenseName(sense)].flatMap((text) => text.split(", ")).filter(Boolean);
  return names.find((name) => name.toLowerCase() !== lemma.toLowerCase()) ?? names[0];
}

// Links are displayed as the forms of their words in the source of `sentence`.
export function formatValue(layer, value, sentence = state.sentence) {
  if (layer === "sense") return getSenseName(value);
  if (layer === "feats") return value.replaceAll("|", " ") || EMPTY_VALUE;
  if (!["links", DISMISSED_SENSES].includes(layer)) return stripLemmaSpan(layer, value) || EMPTY_VALUE;
  const linkedWords = sentence.source.filter((word) => parseIds(value).includes(word.id));
  return linkedWords.map((word) => word.form).join(" ") || EMPTY_VALUE;
}
