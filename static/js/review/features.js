// The "features" mode: one key selects a feature of the corpus's inventory, and a second one sets its value.
import { getValue } from "./cells.js";
import { moveCursor } from "./cursor.js";
import { createElement, getElement, setup, showNotice } from "./dom.js";
import { loadFeatureSets, splitPairs } from "./feature-sets.js";
import { annotateWord, getCurrentWord, state, updateState } from "./state.js";

// The feature whose values the keys now select, as in `setup.features`.
let openFeature = null;
// The "Name=Value" pairs that have been set since the mode began.
let pickedPairs = [];
// The inputs of the picker as it was last drawn, in JSON.
let drawnContent = "";

const sortTexts = (texts) => texts.toSorted((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));

// Returns a Map from each feature of the current word to the list of its values.
function getWordFeatures() {
  const pairs = splitPairs(getValue(getCurrentWord(), "feats")).map((pair) => pair.split("="));
  return new Map(pairs.map(([name, values = ""]) => [name, values.split(",")]));
}

// An imported word can have a feature that the inventory lacks. It is listed, without a key, so that it can be removed.
function listFeatures() {
  const otherFeatures = [...getWordFeatures()].filter(([name]) => !setup.features.some((feature) => feature.name === name));
  return [...setup.features, ...otherFeatures.map(([name, values]) => ({ name, values: [{ name: values.join(",") }] }))];
}

export function startFeatureMode() {
  if (!setup.may.judge) return;
  openFeature = null;
  pickedPairs = [];
  moveCursor({ layer: "feats" });
  updateState({ mode: "features" });
  showNotice("features");
  loadFeatureSets();
}

// Sets the feature `name` to `value`, or removes it if it has that value. With `isAdded`, its other values stay.
function toggleValue(name, value, isAdded) {
  const features = getWordFeatures();
  const oldValues = features.get(name) ?? [];
  let values = oldValues.join(",") === value ? [] : [value];
  if (isAdded) values = oldValues.includes(value) ? oldValues.filter((other) => other !== value) : [...oldValues, value];
  features.set(name, values);
  const pairs = [...features].filter(([, list]) => list.length).map(([key, list]) => `${key}=${sortTexts(list).join(",")}`);
  pickedPairs = pairs.filter((pair) => pickedPairs.includes(pair) || pair.startsWith(`${name}=`));
  openFeature = null;
  annotateWord("feats", sortTexts(pairs).join("|"));
}

function selectFeature(feature) {
  if (feature.values.length === 1) {
    toggleValue(feature.name, feature.values[0].name, false);
    return;
  }
  openFeature = feature;
  updateState();
}

function closeFeature() {
  openFeature = null;
  updateState();
}

// Returns the picker's command for the key `keyName`, or undefined.
export function getFeatureCommand(keyName) {
  if (!openFeature) {
    const feature = setup.features.find(({ key }) => key === keyName);
    return feature && (() => selectFeature(feature));
  }
  if (keyName === "Escape") return closeFeature;
  if (keyName.length > 1) return undefined;
  // A character that is no value's key does nothing: a digit must not choose in the list instead.
  const value = openFeature.values.find(({ key }) => key === keyName.toLowerCase());
  return () => value && toggleValue(openFeature.name, value.name, keyName !== value.key);
}

// Whether the feature set `value` has every pair that has been picked since the mode began.
export function hasPickedPairs(value) {
  return state.mode !== "features" || pickedPairs.every((pair) => splitPairs(value).includes(pair));
}

function createKeyButton({ name, key }, isSet, onclick) {
  const keyNode = key && createElement("kbd", {}, key === key.toLowerCase() ? key : `⇧${key}`);
  return createElement("button", { type: "button", ariaPressed: isSet, onclick }, keyNode, ` ${name}`);
}

export function drawFeaturePicker() {
  const picker = getElement("feature-picker");
  picker.hidden = state.mode !== "features";
  // Replacing a button between a press and its release would lose the click.
  const content = JSON.stringify([picker.hidden, openFeature?.name, getValue(getCurrentWord(), "feats")]);
  if (picker.hidden || content === drawnContent) return;
  drawnContent = content;
  const wordFeatures = getWordFeatures();
  if (!openFeature) {
    const createButton = (feature) => createKeyButton(feature, wordFeatures.has(feature.name), () => selectFeature(feature));
    picker.replaceChildren(...listFeatures().map(createButton));
    return;
  }
  const { name, values } = openFeature;
  const buttons = values.map((value) => createKeyButton(value, Boolean(wordFeatures.get(name)?.includes(value.name)),
    (event) => toggleValue(name, value.name, event.shiftKey)));
  picker.replaceChildren(createElement("button", { type: "button", onclick: closeFeature }, `← ${name}`), ...buttons);
}

// The clicked button is replaced, so the focus would be lost.
getElement("feature-picker").addEventListener("click", () => getElement("target").focus());
