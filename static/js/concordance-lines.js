// Selecting the concordance's lines and setting their values, before they are validated.

// By layer and word, the lines that the reviewer has changed. They are restored when the list is loaded again.
const editedLines = new Map();

const listLines = () => [...document.querySelectorAll("#concordance tbody tr")];
const getCheckbox = (line) => line.querySelector("[name=tick]");
const getValueControl = (line) => line.querySelector("[name^=value-]");

// The page has the list of options once. It is copied into a line's `select` when that is first used.
function populateSelect(select) {
  if (!select.matches?.("#concordance select[name^=value-]") || select.length > 1) return;
  const { value } = select;
  const [, ...options] = select.form.querySelector("[data-set-all]").options;
  select.replaceChildren(...options.map((option) => option.cloneNode(true)));
  select.value = value;
}

function setLine(line, { isChecked, value }) {
  getCheckbox(line).checked = isChecked;
  const control = getValueControl(line);
  if (control.value !== value) populateSelect(control);
  // The options for a sense depend on the other lines, and may lack `value`.
  const lacksOption = control.options && ![...control.options].some((option) => option.value === value);
  if (lacksOption) control.add(new Option(value, value));
  control.value = value;
}

function editLine(line, changes = {}) {
  const edit = { isChecked: getCheckbox(line).checked, value: getValueControl(line).value, ...changes };
  editedLines.set(line.dataset.key, edit);
  setLine(line, edit);
}

// Gives `value` to the checked lines or, if there are none, to the unreviewed ones.
function setAllLines(value) {
  const checkedLines = listLines().filter((line) => getCheckbox(line).checked);
  const unreviewedLines = listLines().filter((line) => "unreviewed" in line.dataset);
  for (const line of checkedLines.length ? checkedLines : unreviewedLines) editLine(line, { isChecked: true, value });
}

export function restoreLineEdits() {
  for (const line of listLines()) {
    if (editedLines.has(line.dataset.key)) setLine(line, editedLines.get(line.dataset.key));
  }
}

export function clearLineEdits() {
  editedLines.clear();
}

document.addEventListener("pointerdown", ({ target }) => populateSelect(target));
document.addEventListener("focusin", ({ target }) => populateSelect(target));

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-tick-all]")) {
    for (const line of listLines()) editLine(line, { isChecked: target.checked });
  }
  if (target.matches("#concordance [name=tick]")) editLine(target.closest("tr"));
  if (target.matches("#concordance [name^=value-]")) editLine(target.closest("tr"), { isChecked: true });
  if (target.matches("[data-set-all]") && target.selectedIndex !== 0) setAllLines(target.value);
});

// The up and down arrows move the focus between checkboxes.
document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !event.target.matches("#concordance :is([name=tick], [data-first])")) return;
  event.preventDefault();
  const checkboxes = listLines().map(getCheckbox);
  checkboxes[checkboxes.indexOf(event.target) + step]?.focus();
});
