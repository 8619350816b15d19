// Sorts a table by a click on a heading, and filters a long one. The page reads well without it.
for (const table of document.querySelectorAll(".scroll table")) {
  const body = table.tBodies[0];
  if (!table.tHead || !body || body.rows.length < 3) continue;
  const rows = [...body.rows];
  const number = (text) => parseFloat(text.replace(/,/g, "").replace("−", "-"));
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((each) => (each.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const text = (row) => row.cells[column]?.textContent.trim() ?? "";
      const order = heading.classList.contains("number")
        ? (a, b) => number(a) - number(b)
        : (a, b) => a.localeCompare(b, undefined, { numeric: true });
      rows.sort((a, b) => !text(a) - !text(b) || sign * order(text(a), text(b)));
      body.append(...rows);
    };
  });
  if (rows.length > 10) {
    const filter = Object.assign(document.createElement("input"), { type: "search", className: "filter" });
    filter.placeholder = filter.ariaLabel = "Filter the rows";
    filter.oninput = () => {
      const words = filter.value.toLowerCase().split(/\s+/);
      for (const row of rows) {
        const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
        row.hidden = !words.every((word) => text.includes(word));
      }
    };
    table.parentElement.before(filter);
  }
}
