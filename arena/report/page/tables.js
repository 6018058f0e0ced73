// Sorting tables, folding long ones, enlarging plots, and saying what lies beyond the screen's edge.
const byId = (id) => document.getElementById(id);

// Users' text only ever becomes text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);

// By its cells' data-key. Blanks go last either way.
function sortBy(heading) {
  const table = heading.closest("table");
  const isName = heading.classList.contains("name");
  const was = heading.getAttribute("aria-sort");
  const ascending = was ? was === "descending" : isName;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const key = (row) => row.cells[heading.cellIndex].dataset.key;
  const compare = isName ? new Intl.Collator([], { numeric: true }).compare : (a, b) => a - b;
  const rows = [...table.tBodies[0].rows].sort(
    (a, b) => !key(a) - !key(b) || (ascending ? 1 : -1) * compare(key(a), key(b)),
  );
  table.tBodies[0].append(...rows);
}

// report.css says how many rows a folded table keeps.
function fold(table) {
  const rows = table.tBodies[0].rows;
  table.classList.add("folded");
  if (rows[rows.length - 1]?.offsetHeight !== 0) return table.classList.remove("folded");
  const onclick = (event) => {
    table.classList.remove("folded");
    event.target.remove();
  };
  table.parentElement.after(button({ className: "unfold", onclick }, `Show all ${rows.length.toLocaleString("en")} rows`));
}

function hintWhileTooWide(frame) {
  const observer = new ResizeObserver(() => {
    frame.previousElementSibling.hidden = frame.scrollWidth <= frame.clientWidth + 1;
  });
  observer.observe(frame);
  observer.observe(frame.firstElementChild);
}

for (const heading of document.querySelectorAll(".sortable th")) heading.onclick = () => sortBy(heading);
for (const plot of document.querySelectorAll("figure img")) plot.onclick = () => plot.classList.toggle("enlarged");
document.querySelectorAll("table:not(.matrix)").forEach(fold);
document.querySelectorAll(".scroll").forEach(hintWhileTooWide);
