// Comforts only: every page works without this file.

// A box in a table's head ticks the boxes of its form.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("input[name=id]")) box.checked = target.checked;
});

// A date typed in a page's heading becomes that of its forms too, whether or not it is shown first.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-copy-to]")) return;
  for (const field of document.getElementsByName(target.dataset.copyTo)) field.value = target.value;
});

// A page that cannot refresh must not pass for a fresh one.
document.addEventListener("htmx:error", ({ detail }) => {
  if (detail.error?.name !== "AbortError") document.getElementById("offline").hidden = false;
});
document.addEventListener("htmx:after:swap", () => {
  document.getElementById("offline").hidden = true;
});

// A filter changes the address without a load. Forms outside its results must come back to the new one.
const loadedAt = location.href;
document.addEventListener("submit", ({ target }) => {
  const back = target.matches("[method=post]") && target.querySelector("[name=back]");
  if (back && location.href !== loadedAt) back.value = location.pathname + location.search;
});

// In a narrow window a table has no head, and each cell shows the name of its column.
function labelCells() {
  for (const table of document.querySelectorAll("table.list")) {
    const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const cell of table.querySelectorAll("tbody td")) cell.dataset.label = names[cell.cellIndex];
  }
}
labelCells();
document.addEventListener("htmx:after:swap", labelCells);

// The object in focus may lie far down a large graph.
const focused = document.querySelector(".box.focused");
if (focused) {
  const graph = focused.closest(".graph");
  const box = focused.getBoundingClientRect();
  const view = graph.getBoundingClientRect();
  graph.scrollBy(box.x - view.x - (view.width - box.width) / 2, box.y - view.y - view.height / 3);
}

// Escape closes the menu or the question that holds the focus.
document.addEventListener("keydown", ({ key, target }) => {
  const popup = key === "Escape" && target.closest("details.popup[open]");
  if (!popup) return;
  popup.open = false;
  popup.querySelector("summary").focus();
});
