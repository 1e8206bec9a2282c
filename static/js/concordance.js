// Loading, filtering and validating the concordance's lines. The concordance also opens in a dialog of the review
// screen, so its listeners are on the document.
import { classifyError, fetchFragment } from "./api.js";
import { clearLineEdits, restoreLineEdits } from "./concordance-lines.js";
import { getUnconfirmedWrite, sendWrite } from "./writes.js";

// The script sends its own CSRF token and idempotency key.
const REPLACED_FIELDS = ["csrfmiddlewaretoken", "request"];
let isSending = false;
let latestLoadId = 0;
let showBatchResult = showSavedLines;

const getPanel = () => document.getElementById("concordance");
const isInDialog = (node) => Boolean(node.closest("dialog"));

// `role` is "status" or "alert".
function showMessage(role, text) {
  for (const node of getPanel()?.querySelectorAll(".feedback p") ?? []) {
    node.hidden = node.role !== role;
    node.textContent = node.hidden ? "" : text;
  }
}

const getText = (name) => getPanel()?.dataset[name];

function showError(error) {
  if (classifyError(error) === "signed-out") showMessage("alert", getText("signedOut"));
  else showMessage("alert", error.status ? error.message : getText("unreachable"));
}

async function loadLines(url) {
  const loadId = ++latestLoadId;
  const fragment = await fetchFragment(url);
  if (loadId !== latestLoadId || !getPanel()) return;
  const focusedId = document.activeElement.id;
  getPanel().replaceWith(fragment);
  restoreLineEdits();
  if (!isInDialog(getPanel())) history.replaceState(null, "", url);
  const focused = document.getElementById(focusedId);
  focused?.focus({ preventScroll: true });
  if (focused?.type === "text") focused.setSelectionRange(focused.value.length, focused.value.length);
}

const reloadLines = () => loadLines(getPanel().dataset.url);
const applyFilters = (form) => loadLines(`${form.action}?${new URLSearchParams(new FormData(form))}`);

function isChanged(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  if (control.options) {
    const defaultIndex = [...control.options].findIndex((option) => option.defaultSelected);
    return control.selectedIndex !== Math.max(0, defaultIndex);
  }
  return control.type === "text" && control.value !== control.defaultValue;
}

// The review screen shows a saved batch in its own way.
export function setBatchResultHandler(handler) {
  showBatchResult = handler;
}

async function showSavedLines({ message }) {
  clearLineEdits();
  await reloadLines();
  showMessage("status", message);
  scrollTo({ top: 0 });
}

async function validateLines(form) {
  const filters = getPanel().querySelector(".filters");
  if ([...filters.elements].some(isChanged)) {
    await applyFilters(filters);
    return showMessage("alert", getText("filterApplied"));
  }
  const fields = [...new FormData(form)].filter(([name]) => !REPLACED_FIELDS.includes(name));
  const corpus = Number(getPanel().dataset.corpus);
  const followsUnconfirmedWrite = Boolean(getUnconfirmedWrite(corpus));
  try {
    await sendWrite({ corpus, url: getPanel().dataset.url, fields }, showBatchResult);
  } catch (error) {
    if (error.status !== 409) throw error;
    await reloadLines();
    // The conflict may be with the reviewer's own earlier attempt, if only its response was lost.
    showMessage("alert", followsUnconfirmedWrite ? getText("staleAfterRetry") : `${error.message} ${getText("stale")}`);
  }
}

function undoLastChange() {
  const corpus = Number(getPanel().dataset.corpus);
  return sendWrite({ corpus, path: `corpora/${corpus}/undo`, body: {} }, async ({ message }) => {
    const top = scrollY;
    await reloadLines();
    showMessage("status", message);
    scrollTo({ top });
  });
}

async function runExclusively(action) {
  if (isSending) return;
  isSending = true;
  await action().catch(showError);
  isSending = false;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const isBatch = form.matches("#concordance #batch");
  if (!isBatch && !form.matches("dialog #concordance .filters")) return;
  event.preventDefault();
  if (isBatch) runExclusively(() => validateLines(form));
  else applyFilters(form).catch(showError);
}, { capture: true });

// A text filter waits for Enter: its `change` event comes with the next click, and would move the lines under it.
document.addEventListener("change", ({ target }) => {
  if (target.matches("dialog #concordance .filters :is(select, [type=checkbox])")) target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("#concordance [name=undo]")) runExclusively(undoLastChange);
  if (!event.target.matches("dialog #concordance [rel=next]")) return;
  event.preventDefault();
  loadLines(event.target.href).catch(showError);
});

document.addEventListener("close", clearLineEdits, { capture: true });

document.addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z" && !event.repeat;
  // In a text field, or among the filters, the key undoes typing and nothing else.
  if (!isUndo || event.target.type === "text" || event.target.closest(".filters")) return;
  const button = document.querySelector("#concordance [name=undo]");
  if (button && !isInDialog(button)) button.click();
});
