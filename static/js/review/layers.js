// Queries on the server's registry of layers. Each spec has the fields of `LayerSpec` that the screen needs.
import { setup } from "./dom.js";

const specsByName = new Map(setup.layer_specs.map((spec) => [spec.name, spec]));

export const isUnderReview = (layer) => setup.layers.includes(layer);
export const listLayers = (predicate) => setup.layer_specs.filter(predicate).map((spec) => spec.name);

// Whether the server can list the values that `layer` has elsewhere in the corpus.
export function hasUsage(layer) {
  const spec = specsByName.get(layer);
  return Boolean(spec) && !spec.has_source_ids && !spec.parent_layer;
}

// The layers under review, by the lower-case letter of their shortcut. It needs no Shift, unless a tag has that letter.
export const LAYER_KEYS = Object.fromEntries(setup.layer_specs
  .filter((spec) => spec.shortcut && isUnderReview(spec.name) && !(spec.shortcut.toLowerCase() in setup.tags))
  .map((spec) => [spec.shortcut.toLowerCase(), spec.name]));
