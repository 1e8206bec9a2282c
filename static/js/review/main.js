// The review screen's entry point: it redraws the screen when the state changes, and displays the first sentence.
import * as outbox from "../outbox.js";
import "./commands.js";
import { openConflict } from "./conflicts.js";
import { getElement, ignoreError, setup, showNotice } from "./dom.js";
import { drawFields } from "./fields.js";
import { drawHeader, rememberQueue } from "./header.js";
import { reloadQueue, showSentence } from "./navigation.js";
import { drawPanel } from "./panel.js";
import { rememberPass } from "./passes.js";
import "./pivot-language.js";
import { drawSentence } from "./sentence.js";
import { events, state } from "./state.js";

// The URL's fragment names the current word, as in "#w3".
const getUrlTokenId = () => Number(location.hash.slice("#w".length));

events.addEventListener("change", () => {
  drawHeader();
  drawPanel();
  drawFields();
  drawSentence();
});

// The sentence may have been changed in another tab or window.
addEventListener("focus", () => reloadQueue().catch(ignoreError));
addEventListener("storage", () => {
  if (!document.hidden && outbox.getState() === "saved") reloadQueue().catch(ignoreError);
});
addEventListener("hashchange", () => showSentence(state.savedSentence, getUrlTokenId()));
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", () => getElement("target").focus());

rememberQueue();
rememberPass();
showNotice();
showSentence(setup.sheet, getUrlTokenId());
getElement("target").focus();
openConflict().catch(ignoreError);
