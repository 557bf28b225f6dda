"use strict";
// Only sorting, filtering and unfolding: the page reads the same without it.

const dataRows = (body) => [...body.rows].filter((row) => !row.classList.contains("group"));
const collator = new Intl.Collator(undefined, { numeric: true });

function cellAt(row, column) {
  let end = 0;
  return [...row.cells].find((cell) => (end += cell.colSpan) > column);
}

// Within each group. Cells without a figure go last, whichever the direction.
function sortBy(table, head) {
  const direction = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  for (const body of table.tBodies) {
    const items = dataRows(body).map((row) => {
      const cell = cellAt(row, head.cellIndex);
      return { row, key: cell.dataset.key, text: cell.textContent };
    });
    items.sort((one, other) => {
      if (one.key && other.key) return direction * (one.key - other.key);
      if (one.key || other.key) return one.key ? -1 : 1;
      return direction * collator.compare(one.text, other.text);
    });
    for (const { row } of items) body.append(row);
  }
}

function makeSortable(table) {
  if (![...table.tBodies].some((body) => dataRows(body).length > 1)) return;
  for (const head of table.tHead.lastElementChild.cells) {
    const button = document.createElement("button");
    button.title = "Sort by this column";
    button.append(...head.childNodes);
    button.addEventListener("click", () => sortBy(table, head));
    head.append(button);
  }
}

// Keeps the rows that hold every word, themselves or in their group's title, and returns their number.
function filter(table, words) {
  let kept = 0;
  for (const body of table.tBodies) {
    const title = body.querySelector(".group")?.textContent ?? "";
    const before = kept;
    for (const row of dataRows(body)) {
      const text = `${title} ${row.textContent}`.normalize().toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
      if (!row.hidden) kept += 1;
    }
    body.hidden = kept === before;
  }
  return kept;
}

function addFilter(box) {
  const tables = [...box.querySelectorAll("table")];
  const total = filter(tables[0], []);
  if (total < (box.querySelector(".group") ? 2 : 8)) return;
  const line = Object.assign(document.createElement("p"), { className: "filter" });
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  const count = document.createElement("output");
  input.setAttribute("aria-label", "Filter rows");
  const update = () => {
    const words = input.value.normalize().toLowerCase().split(/\s+/).filter(Boolean);
    const kept = tables.map((table) => filter(table, words));
    const shown = Math.max(0, [...box.querySelectorAll("[type=radio]")].findIndex((radio) => radio.checked));
    count.value = `${words.length ? `${kept[shown]} of ` : ""}${total} rows; a heading sorts them`;
  };
  box.addEventListener("input", update);
  update();
  line.append(input, count);
  box.querySelector(":scope > div").before(line);
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  target.closest("details").open = true;
  target.scrollIntoView();
}

document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll(".choice, :not(.choice) > div.grid").forEach(addFilter);
addEventListener("hashchange", unfoldTarget);
unfoldTarget();
