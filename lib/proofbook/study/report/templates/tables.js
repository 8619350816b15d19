// Sorts a table by a click on a heading, and filters a long one. The page reads well without it.
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const number = (text) => parseFloat(text.replace(/,/g, "").replace("−", "-").replace("inf", "Infinity"));
const searchable = (text) => text.toLowerCase().replace(/(\d),(?=\d{3})/g, "$1").replace(/−/g, "-");

for (const table of document.querySelectorAll(".scroll table:not(.metrics)")) {
  const body = table.tBodies[0];
  if (!table.tHead || !body || body.rows.length < 3) continue;
  const rows = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  const sort = (column, sign) => {
    headings.forEach((each) => (each.ariaSort = null));
    headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[column]?.textContent.trim() ?? "";
    const order = headings[column].classList.contains("number")
      ? (a, b) => number(a) - number(b)
      : new Intl.Collator(undefined, { numeric: true }).compare;
    rows.sort((a, b) => !text(a) - !text(b) || sign * order(text(a), text(b)));
    body.append(...rows);
  };
  headings.forEach((heading, column) => {
    const button = element("button", { onclick: () => sort(column, heading.ariaSort === "ascending" ? -1 : 1) });
    button.append(...heading.childNodes);
    heading.append(button);
  });
  if (rows.length <= 10) continue;

  const box = table.parentElement;
  // On a phone a wide table is a list of records, with no headings to click.
  if (box.classList.contains("wide")) {
    const menu = element("select", { className: "filter order", ariaLabel: "Sort by" });
    menu.append(element("option", { text: "Sort by", disabled: true, selected: true }));
    for (const { textContent } of headings) menu.append(new Option(`${textContent} ↑`), new Option(`${textContent} ↓`));
    menu.onchange = () => sort((menu.selectedIndex - 1) >> 1, menu.selectedIndex % 2 ? 1 : -1);
    box.before(menu);
  }
  const label = "Filter the rows";
  const filter = element("input", { type: "search", className: "filter", placeholder: label, ariaLabel: label });
  const count = element("output");
  filter.oninput = () => {
    const words = searchable(filter.value).split(/\s+/);
    for (const row of rows) {
      const text = searchable([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
    count.value = filter.value && `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  box.before(filter, count);
}
