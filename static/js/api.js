// Requests to the server. An error response throws an error with a `status`; a failed connection throws one without.

const TIMEOUT_MILLISECONDS = 30_000;
// With this header a page view answers with a fragment or JSON, and never redirects to the sign-in page.
const FRAGMENT_HEADERS = { "HX-Request": "true" };

async function fetchResponse(url, { headers = {}, body } = {}) {
  const options = { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS), headers };
  if (body) {
    // Signing in again changes the token, so it is read at each call.
    const token = document.cookie.match(/\bcsrftoken=([^;]+)/)?.[1] ?? "";
    Object.assign(options, { method: "POST", headers: { ...headers, "X-CSRFToken": token }, body });
  }
  const response = await fetch(url, options);
  // `SignInRequired` sends this header in place of a redirect.
  const status = response.headers.has("HX-Refresh") ? 401 : response.status;
  if (response.ok && status !== 401) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `HTTP ${status}`), { status });
}

// Sends a GET to `/api/PATH/`, or a POST if there is a `body`. Resolves to the JSON response.
export async function callApi(path, { query, body } = {}) {
  const url = `/api/${path}/${query ? `?${new URLSearchParams(query)}` : ""}`;
  const options = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await fetchResponse(url, options)).json();
}

export const fetchSentence = (sentenceId) => callApi(`sentences/${sentenceId}/sheet`);

// `fields` is a list of [name, value] pairs. Resolves to the JSON response.
export async function postForm(url, fields) {
  return (await fetchResponse(url, { headers: FRAGMENT_HEADERS, body: new URLSearchParams(fields) })).json();
}

// Resolves to a DocumentFragment.
export async function fetchFragment(url) {
  const response = await fetchResponse(url, { headers: FRAGMENT_HEADERS });
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content;
}

// Returns "rejected" if repeating the request cannot succeed, or else the reason why it should be retried.
export function classifyError(error) {
  if (error.status === 401 || error.message.startsWith("CSRF")) return "signed-out";
  if (error.status === 507) return "disk-full";
  return [400, 403, 404, 409, 413].includes(error.status) ? "rejected" : "offline";
}

export const createIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
