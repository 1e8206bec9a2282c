// Interprets key presses in the same way on every keyboard layout.

const LAST_LATIN_CODE_POINT = 0x024f;
// In the distance between two words, a difference of line outweighs any horizontal offset.
const VERTICAL_WEIGHT = 10_000;
// These keys are named by their character, whichever modifier types it.
const SYMBOL_KEYS = new Set("?/,.=*<");
// On a non-Latin layout, two of them are found by position.
const SYMBOLS_BY_CODE = { Comma: ",", Period: "." };

// Returns the lower-case letter as printed on the key or, on a non-Latin layout, by position. Caps Lock has no effect.
function getLetter({ key, code }) {
  const isLatin = key.codePointAt(0) <= LAST_LATIN_CODE_POINT;
  const letter = isLatin ? key.match(/^[a-z]$/i)?.[0] : code.match(/^Key(\w)$/)?.[1];
  return letter?.toLowerCase();
}

// Returns the name under which `setup.commands` and `setup.tags` list a key: "n", "N", "3", "Space" or "Ctrl+Z".
export function getKeyName(event) {
  const { key, code, shiftKey } = event;
  const symbol = key.codePointAt(0) > LAST_LATIN_CODE_POINT ? SYMBOLS_BY_CODE[code] : key;
  // With Ctrl or ⌘ a symbol is the browser's, as in Ctrl+=. Windows reports AltGr as Ctrl and Alt.
  if (SYMBOL_KEYS.has(symbol) && !event.metaKey && (!event.ctrlKey || event.altKey)) return symbol;
  const letter = getLetter(event);
  const shiftPrefix = shiftKey ? "Shift+" : "";
  if (event.ctrlKey || event.metaKey) return letter === "y" ? "Ctrl+Shift+Z" : `Ctrl+${shiftPrefix}${letter?.toUpperCase()}`;
  if (event.altKey) return "";
  if (letter) return shiftKey ? letter.toUpperCase() : letter;
  // The digit row is read by position, since AZERTY needs Shift to type digits.
  const digit = code.match(/^Digit(\d)$/)?.[1] ?? key.match(/^\d$/)?.[0];
  return digit ?? `${shiftPrefix}${key === " " ? "Space" : key}`;
}

// Returns the index of the node nearest to `nodes[index]` on the next line (`direction` 1) or the previous one (-1).
function findVerticalNeighbour(nodes, index, direction) {
  const origin = nodes[index];
  const getCentre = (node) => node.offsetLeft + node.offsetWidth / 2;

  function getDistance(node) {
    return VERTICAL_WEIGHT * Math.abs(node.offsetTop - origin.offsetTop) + Math.abs(getCentre(node) - getCentre(origin));
  }

  const candidates = nodes.filter((node) => direction * (node.offsetTop - origin.offsetTop) > 0);
  const [nearest] = candidates.toSorted((a, b) => getDistance(a) - getDistance(b));
  return nearest ? nodes.indexOf(nearest) : index;
}

// Returns the index, among the children of `container`, to which an arrow key, Home or End moves from `index`.
// Returns undefined for any other key.
export function getMovedIndex(keyName, container, index) {
  const nodes = [...container.children];
  if (keyName === "ArrowDown") return findVerticalNeighbour(nodes, index, 1);
  if (keyName === "ArrowUp") return findVerticalNeighbour(nodes, index, -1);
  const rightStep = getComputedStyle(container).direction === "rtl" ? -1 : 1;
  const targets = { ArrowRight: index + rightStep, ArrowLeft: index - rightStep, Home: 0, End: nodes.length - 1 };
  if (keyName in targets) return Math.max(0, Math.min(targets[keyName], nodes.length - 1));
  return undefined;
}
