// Reads the cells of a sentence's words, and parses their values. A cell is one layer of one word.

export const getCell = (word, layer) => word.cells[layer] ?? {};
export const getValue = (word, layer) => getCell(word, layer).value ?? "";
export const parseIds = (text) => (text ? text.split(",").map(Number) : []);
export const formatIds = (ids) => ids.toSorted((a, b) => a - b).join(",");
export const getLinks = (word) => parseIds(getValue(word, "links"));

// A sense value is a label, then "|" and the ids of the other words that it covers, if any: "01234567-n|3,4".
export const getSenseLabel = (sense) => sense.split("|")[0];
export const getSenseSpan = (sense) => parseIds(sense.split("|")[1]);
export const joinSense = (label, span) => (label && span.length ? `${label}|${formatIds(span)}` : label);
// Returns `value` of `layer` without its span, if it is a sense.
export const getLabel = (layer, value) => (layer === "sense" ? getSenseLabel(value) : value);

export const isDoubtful = (word) => Object.values(word.cells).some((cell) => cell.doubtful);
export const isUnreviewed = (cell) => ["suggested", "empty", undefined].includes(cell.state);
export const findDisputedLayer = (word) => Object.keys(word.cells).find((layer) => word.cells[layer].state === "disputed");

// Whether the viewer or anyone else has left a note of `noteLayer`, "flag" or "comment", on `word`.
export function hasNote(word, noteLayer) {
  return Boolean(getValue(word, noteLayer) || word.notes?.some(([, layer]) => layer === noteLayer));
}

export const findWord = (sentence, tokenId) => sentence.words.find((word) => word.id === tokenId);
