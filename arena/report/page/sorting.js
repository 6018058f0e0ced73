// A click on a heading sorts by its cells' data-key. Blanks go last either way.
for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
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
  });
}
