const controls = document.querySelector(".controls");
const boards = [...document.querySelectorAll(".board")];

// Cells without a value come last in either direction.
function sortBy(heading, ascending) {
  const table = heading.closest("table");
  const sign = ascending ? 1 : -1;
  const compare = (a, b) => {
    if (heading.dataset.best === "text") return sign * a.textContent.localeCompare(b.textContent);
    const missing = !("value" in a.dataset) - !("value" in b.dataset);
    return missing || sign * (a.dataset.value - b.dataset.value) || 0;
  };
  const column = heading.cellIndex;
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function showChosen() {
  boards.forEach((board, position) => {
    board.hidden = position !== Number(controls.querySelector("[name=metric]:checked").value);
    board.classList.toggle("intervals", controls.elements.intervals.checked);
  });
}

for (const heading of document.querySelectorAll("th[data-best]")) {
  heading.addEventListener("click", () => {
    const order = heading.getAttribute("aria-sort");
    sortBy(heading, order ? order === "descending" : heading.dataset.best !== "high");
  });
}
if (controls) {
  controls.addEventListener("change", showChosen);
  showChosen();
}
