"use strict";
// Worst first. The first five make a run fail.
const VERDICTS = ["crash", "timeout", "fail", "flake", "unexpected pass", "known failure", "pass", "skip"];
const FAILING = 5;
const ROWS_AT_ONCE = 500;
// A longer table of families starts closed, so that it does not hide the tests.
const OPEN_FAMILIES = 8;

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const results = data.results.map(([name, column, verdict, milliseconds, message, sources, images, family]) => (
  { name, column, verdict, milliseconds, message, sources, images, family, rank: VERDICTS.indexOf(verdict) }));
// `null` lets all through.
const filter = { verdict: null, family: null, disagree: false };
let shownRows = ROWS_AT_ONCE;
let selected;

// Children that are strings become text nodes, so no name or source is ever read as markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children.flat()) made.append(child);
  return made;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(item[key]) ?? groups.set(item[key], []).get(item[key])).push(item);
  return groups;
}

// A skip is no opinion, and a baseline does not change what a device did.
function disagree(cells) {
  const plain = { "unexpected pass": "pass", "known failure": "fail" };
  return new Set(cells.map(({ verdict }) => plain[verdict] ?? verdict).filter((verdict) => verdict !== "skip")).size > 1;
}

const tests = [...groupBy(results, "name")].map(([name, cells]) => {
  const worst = cells.reduce((one, two) => (two.rank < one.rank ? two : one));
  return { name, cells, worst, disagree: disagree(cells) };
}).sort((one, two) => one.worst.rank - two.worst.rank);

// The address of the page with a result selected. Without a device, it selects the test's worst result.
function link(name, column) {
  return "#" + new URLSearchParams({ test: name, ...(column === undefined ? {} : { device: data.devices[column].id }) });
}

function linkedResult() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const test = tests.find(({ name }) => name === wanted.get("test"));
  return test?.cells.find(({ column }) => data.devices[column].id === wanted.get("device")) ?? test?.worst;
}

function showDetail(result) {
  selected = result;
  const device = data.devices[result.column];
  const figure = (kind) => element("figure", {},
    element("img", { src: "data:image/png;base64," + result.images[kind], alt: kind }), element("figcaption", {}, kind));
  const source = ({ name, text }) => element("details", { open: "" }, element("summary", {}, name),
    element("pre", { class: "source" }, text.trimEnd().split("\n").map((line) => element("span", {}, line + "\n"))));
  find("#detail").replaceChildren(element("div", {},
    element("h2", {}, element("a", { href: link(result.name, result.column) }, result.name)),
    element("p", {}, `${result.verdict} on ${device.name} (${device.id}) in ${result.milliseconds} ms`),
    result.images ? element("div", { class: "images" }, ["expected", "actual", "difference"].map(figure)) : [],
    result.message ? message(result.message) : [],
    [...result.sources].reverse().map(source)));
  find("#detail").scrollTop = 0;
}

// Differences come as a table that is aligned with spaces. A real table can wrap its long labels.
function message(text) {
  const lines = text.split("\n");
  const cells = (line) => line.trim().split(/ {2,}/);
  const start = lines.findIndex((line) => /^ +at {2,}expected {2,}actual$/.test(line));
  if (start < 0) return element("pre", {}, text);
  let end = start + 1;
  while (end < lines.length && cells(lines[end]).length === 3) end++;
  const row = (line, index) => element("tr", {}, cells(line).map((cell) => element(index ? "td" : "th", {}, cell)));
  return element("pre", {}, lines.slice(0, start).join("\n"), element("table", {}, lines.slice(start, end).map(row)),
    lines.slice(end).join("\n"));
}

function cell(result) {
  if (!result) return element("td", {});
  const attributes = { class: "verdict", "data-verdict": result.verdict, "aria-current": result === selected };
  return element("td", {}, element("a", { ...attributes, href: link(result.name, result.column) }, result.verdict));
}

// With `follow`, a selection that the filters hide moves to the first result that they show.
function showTable(follow = false) {
  const words = find("#search").value.toLowerCase().split(/\s+/);
  const wanted = (result) => ["verdict", "family"].every((key) => (filter[key] ?? result[key]) === result[key])
    && words.every((word) => result.name.toLowerCase().includes(word) || result.message.toLowerCase().includes(word));
  const matching = tests.filter((test) => (test.disagree || !filter.disagree) && test.cells.some(wanted));
  if (follow && matching.length > 0 && !(wanted(selected) && matching.some((test) => test.cells.includes(selected)))) {
    showDetail([matching[0].worst, ...matching[0].cells].find(wanted));
  }
  // A linked test is listed even if it is far down.
  const shown = matching.filter((test, index) => index < shownRows || test.cells.includes(selected));
  find("#tests tbody").replaceChildren(...shown.map((test) => element("tr", {},
    element("td", {}, element("a", { href: link(test.name) }, test.name)),
    data.devices.map((_, index) => cell(test.cells.find(({ column }) => column === index))))));
  find("#none").hidden = matching.length > 0;
  find("#more").hidden = matching.length === shown.length;
  find("#more").textContent = `Show more (${matching.length - shown.length} left)`;
}

// A button that sets some fields of the filter, and clears them when it is pressed again.
const filterButtons = [];
function filterButton(text, fields, attributes) {
  const button = element("button", { "aria-pressed": false, ...attributes }, text);
  const isOn = () => Object.entries(fields).every(([key, value]) => filter[key] === value);
  filterButtons.push(() => button.setAttribute("aria-pressed", isOn()));
  button.onclick = () => {
    const wasOn = isOn();
    for (const [key, value] of Object.entries(fields)) filter[key] = wasOn ? null : value;
    filterButtons.forEach((update) => update());
    showTable(true);
  };
  return button;
}

// A button for each verdict among some results, with its count.
function totals(some, fields) {
  const groups = groupBy(some, "verdict");
  return VERDICTS.filter((verdict) => groups.has(verdict)).map((verdict) => filterButton(
    `${groups.get(verdict).length} ${verdict}`, { ...fields, verdict }, { class: "verdict", "data-verdict": verdict }));
}

function showHeader() {
  const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
  const failing = tests.filter((test) => test.worst.rank < FAILING).length;
  find("#headline").textContent = `${count(tests.length, "test")} on ${count(data.devices.length, "device")}, ${failing} failing`;
  find("#filters").append(...totals(results, {}));
  if (data.devices.length > 1) {
    const text = `devices disagree (${tests.filter((test) => test.disagree).length})`;
    find("#filters").append(filterButton(text, { disagree: true }, { id: "disagree", class: "verdict" }));
  }
  find("#gaps").hidden = data.gaps.length === 0;
  find("#gaps").append(...data.gaps.map((gap) => element("li", {}, "Incomplete: " + gap)));
}

function showFamilies() {
  const heading = (first) => element("tr", {}, element("th", {}, first), data.devices.map((device) =>
    element("th", { title: `${device.name}, Vulkan ${device.vulkan}` }, device.id)));
  find("#tests thead").append(heading("Test"));
  find("#families thead").append(heading("Family"));
  const families = groupBy(results, "family");
  for (const [family, members] of families) {
    const columns = groupBy(members, "column");
    find("#families tbody").append(element("tr", {}, element("td", {}, filterButton(family, { family }, { class: "family" })),
      data.devices.map((_, column) => element("td", {}, totals(columns.get(column) ?? [], { family })))));
  }
  find("#families").open = families.size <= OPEN_FAMILIES;
}

function showLinked() {
  const result = linkedResult() ?? tests[0]?.worst;
  if (result) showDetail(result);
  showTable();
  if (linkedResult()) find('[aria-current="true"]')?.focus();
}

find("#search").oninput = () => showTable(true);
find("#more").onclick = () => { shownRows *= 4; showTable(); };
window.onhashchange = showLinked;
// A link to the present address changes nothing by itself, though a filter may have moved the selection since.
find("#tests").onclick = ({ target }) => { if (target.hash === location.hash) showLinked(); };
showHeader();
showFamilies();
showLinked();
