// The menu of the language in which the reviewer reads the lemmas of senses.
import { callApi } from "../api.js";
import { getElement, showError } from "./dom.js";
import { reloadQueue } from "./navigation.js";
import { clearTranslations } from "./sense-details.js";

async function savePivotLanguage(language) {
  await callApi("preferences", { body: { pivot_language: language } });
  clearTranslations();
  await reloadQueue();
}

getElement("pivot-language")?.addEventListener("change", ({ target }) => {
  target.closest(":popover-open")?.hidePopover();
  savePivotLanguage(target.value).catch(showError);
});
