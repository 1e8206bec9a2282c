// DOM utilities, and the settings that the server embeds in the page. Users' text enters the page only as text nodes.

const COOKIE_MAX_AGE_SECONDS = 365 * 24 * 3600;

export const getElement = (id) => document.getElementById(id);
export const setup = JSON.parse(getElement("setup").textContent);

// Falsy `children` are skipped, so that a child can be conditional.
export function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function setText(node, text = "") {
  if (node.textContent !== text) node.textContent = text;
}

// Shows the descendant of `parent` whose `data-when` is `name`, and hides the others that have that attribute.
export function showVariant(parent, name) {
  for (const child of parent.querySelectorAll("[data-when]")) child.hidden = child.dataset.when !== name;
  parent.dataset.state = name;
}

// Shows the page's notice called `name`, or none. The notice called "text" displays `text`.
export function showNotice(name = "", text = "") {
  setText(getElement("notice").querySelector("[data-when=text]"), text);
  showVariant(getElement("notice"), name);
}

export const getNoticeName = () => getElement("notice").dataset.state;

export function showError(error) {
  if (error.status) showNotice("text", error.message);
  else showNotice("unreachable");
}

export function setCookie(name, value, path = "/") {
  document.cookie = `${name}=${value}; path=${path}; max-age=${COOKIE_MAX_AGE_SECONDS}; samesite=lax`;
}

// The rejection handler of a background request whose failure needs no message.
export function ignoreError() {}
