// The screen's header: the position in the document, the save state, and the queue menu.
import { getSaveState } from "../writes.js";
import { getElement, setCookie, setText, setup, showVariant } from "./dom.js";
import { isPartialPass } from "./passes.js";
import { getCurrentWord, state } from "./state.js";

const queueForm = getElement("queue");
// Arrow keys change a closed menu at each step, so while a key is down only Enter opens a queue.
let isKeyDown = false;

// Returns the document's progress in the pass. With only some of the layers, that is their least advanced one's.
function getPassPercent({ percent, percent_by_layer: percentByLayer = {} }) {
  return isPartialPass ? Math.min(...setup.layers.map((layer) => percentByLayer[layer] ?? percent)) : percent;
}

export function drawHeader() {
  const { document: documentId, document_name: documentName, surroundings } = state.sentence;
  const progressLink = getElement("progress");
  setText(getElement("document"), documentName);
  setText(getElement("number"), `${surroundings.number} / ${surroundings.sentences}`);
  const percent = getPassPercent(surroundings);
  progressLink.search = `document=${documentId}`;
  progressLink.firstChild.value = percent;
  setText(progressLink.lastChild, `${percent}%`);
  showVariant(getElement("saving"), getSaveState(setup.corpus));
}

// The corpus's Continue link reads this cookie.
export function rememberQueue() {
  const queueName = setup.queue.queue ?? "order";
  if (!["order", "doubt"].includes(queueName)) return;
  setCookie(`queue-${setup.corpus}`, queueName, "/corpora/");
}

function openSelectedQueue() {
  queueForm.word.value = queueForm.queue.value === "word" ? getCurrentWord().form : "";
  queueForm.submit();
}

queueForm.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") openSelectedQueue();
  else isKeyDown = key !== " ";
});
queueForm.addEventListener("keyup", () => (isKeyDown = false));
queueForm.addEventListener("change", () => {
  if (!isKeyDown) openSelectedQueue();
});
