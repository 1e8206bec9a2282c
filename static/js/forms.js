// Adds an idempotency key to every POST form, for annotate/idempotency.py. It is a classic script, so that it runs
// before any form is displayed.
//
// A tab keeps its key until a new page arrives. So a double click repeats the key, and so does Back after a lost
// response. Back after a response that arrived gives a new key, so the same form can be sent twice on purpose.
{
  const KEY_FIELD = "idempotency_key";

  const [navigationEntry] = performance.getEntriesByType("navigation");
  if (navigationEntry?.type !== "back_forward") sessionStorage.removeItem(KEY_FIELD);

  function getKey() {
    sessionStorage[KEY_FIELD] ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
    return sessionStorage[KEY_FIELD];
  }

  addEventListener("submit", ({ target: form, defaultPrevented }) => {
    // A script that sends a form itself provides its own key.
    if (defaultPrevented || form.getAttribute("method") !== "post") return;
    form.querySelector(`[name=${KEY_FIELD}]`)?.remove();
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: KEY_FIELD, value: getKey() }));
  });
}
