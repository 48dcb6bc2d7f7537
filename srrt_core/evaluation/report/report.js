function sortBy(heading) {
  const column = heading.cellIndex;
  // Names start from A, and figures from the highest.
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : column === 0;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = ascending ? "ascending" : "descending";

  const text = (row) => row.cells[column].textContent;
  const missing = (row) => column > 0 && Number.isNaN(Number(text(row)));
  const compare = (a, b) =>
    column ? text(a) - text(b) : text(a).localeCompare(text(b), undefined, { numeric: true });
  const body = heading.closest("table").tBodies[0];
  const rows = [...body.rows];
  rows.sort((a, b) => missing(a) - missing(b) || (ascending ? compare(a, b) : compare(b, a)));
  body.append(...rows);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const box of document.querySelectorAll("nav input")) {
  box.addEventListener("change", () => {
    document.body.classList.toggle(`without-${box.value}`, !box.checked);
  });
}
