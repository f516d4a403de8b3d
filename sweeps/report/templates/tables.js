// Long tables get a filter, and sort by the column whose heading is clicked.
for (const table of document.querySelectorAll("main table")) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  if (rows.length < 8) continue;

  const filter = document.createElement("input");
  Object.assign(filter, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  filter.oninput = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  };
  table.parentNode.before(filter);

  const headings = [...table.tHead.lastElementChild.cells];
  headings.forEach((heading, column) => {
    const text = (row) => row.cells[column].textContent;
    const number = (row) => parseFloat(text(row).replace(/[,<[]/g, "").replace("−", "-"));
    heading.tabIndex = 0;
    heading.onkeydown = (event) => event.key === "Enter" && heading.click();
    heading.onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      // Rows without a number come last, in the order of their text.
      const order = (a, b) =>
        isNaN(number(a)) - isNaN(number(b)) ||
        sign * (number(a) - number(b) || text(a).localeCompare(text(b), "en", { numeric: true }));
      body.append(...rows.sort(order));
    };
  });
}
