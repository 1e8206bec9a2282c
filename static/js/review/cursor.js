// The item that digit keys answer, and the order in which Space visits the doubtful ones.
//
// A position is `{ wordIndex, layer }`, or `{ wordIndex, sourceId }` for a source sense that was not projected. Its word is
// then the likeliest one to receive that sense.
import { findDisputedLayer, getCell, isDoubtful } from "./cells.js";
import { setup } from "./dom.js";
import { isUnderReview, listLayers } from "./layers.js";
import { getCurrentWord, state, updateState } from "./state.js";
import { listHeadCandidates, listUnprojectedWords } from "./unprojected.js";
import { viewOptions } from "./view-options.js";

const reviewedColumns = listLayers((spec) => isUnderReview(spec.name) && !spec.has_source_ids);
// The position within the word `key`. It stays fixed while that word is current, so a late suggestion cannot move it.
let selection = {};

const getWordKey = () => `${state.sentence.id}:${getCurrentWord().id}`;

// Returns the layers that the cursor can be on. Outside the table, digits choose senses, and tags have only their letters.
export function listCursorLayers() {
  return !viewOptions.table && isUnderReview("sense") ? ["sense"] : reviewedColumns;
}

const listDoubtfulLayers = (word) => listCursorLayers().filter((layer) => getCell(word, layer).doubtful);

function getSelection() {
  if (selection.key !== getWordKey()) {
    const layers = listCursorLayers();
    const previousLayer = viewOptions.table && layers.includes(selection.layer) ? selection.layer : undefined;
    const layer = listDoubtfulLayers(getCurrentWord())[0] ?? previousLayer ?? layers[0] ?? setup.layers[0];
    selection = { key: getWordKey(), layer };
  }
  return selection;
}

// Returns the layer that digit keys annotate.
export function getActiveLayer() {
  if (state.mode === "features") return "feats";
  return findDisputedLayer(getCurrentWord()) ?? getSelection().layer;
}

// Returns the source word whose unprojected sense the cursor is on, if any.
export function getActiveSourceWord() {
  const { sourceId } = getSelection();
  return sourceId && listUnprojectedWords().find((word) => word.id === sourceId);
}

// Without a `layer`, the cursor goes to the word's first doubtful one.
export function moveCursor({ wordIndex = state.wordIndex, layer, sourceId }) {
  updateState({ wordIndex });
  selection.key = undefined;
  selection = { ...getSelection(), sourceId };
  if (listCursorLayers().includes(layer)) selection.layer = layer;
}

// Moves to the next layer (`step` 1) or the previous one (-1) of the current word, wrapping around.
export function moveToAdjacentLayer(step) {
  const layers = listCursorLayers();
  moveCursor({ layer: layers.at((layers.indexOf(getActiveLayer()) + step) % layers.length) });
}

// Orders the positions: by word, then its unprojected senses after its layers.
function comparePositions(first, second) {
  const getLayerIndex = ({ layer }) => listCursorLayers().indexOf(layer);
  const sourceOrder = (first.sourceId ?? 0) - (second.sourceId ?? 0);
  const layerOrder = viewOptions.table && !first.sourceId ? getLayerIndex(first) - getLayerIndex(second) : 0;
  return first.wordIndex - second.wordIndex || sourceOrder || layerOrder;
}

// Returns the positions on which Space stops, in order. In the table, each doubtful cell is one.
export function listStops() {
  const { words } = state.sentence;
  const wordStops = words.flatMap((word, wordIndex) => {
    if (!isDoubtful(word)) return [];
    const layers = listDoubtfulLayers(word);
    if (viewOptions.table && layers.length) return layers.map((layer) => ({ wordIndex, layer }));
    return [{ wordIndex, layer: layers[0] ?? listCursorLayers()[0] }];
  });
  const sourceStops = listUnprojectedWords().map((sourceWord) => {
    const [likeliestWord] = listHeadCandidates(sourceWord);
    return { wordIndex: words.indexOf(likeliestWord), sourceId: sourceWord.id };
  });
  return [...wordStops, ...sourceStops].toSorted(comparePositions);
}

const getPosition = () => ({ ...getSelection(), wordIndex: state.wordIndex });

// Moves to the next doubtful item (`step` 1) or the previous one (-1), wrapping around the sentence.
export function goToDoubtfulItem(step) {
  const stops = step > 0 ? listStops() : listStops().toReversed();
  const stop = stops.find((other) => step * comparePositions(other, getPosition()) > 0) ?? stops[0];
  if (stop) moveCursor(stop);
}

// Moves to the first doubtful item from the current word on or, if there is none, to the next word.
export function goToRemainingItem() {
  moveCursor(listStops().find((stop) => stop.wordIndex >= state.wordIndex) ?? { wordIndex: state.wordIndex + 1 });
}
