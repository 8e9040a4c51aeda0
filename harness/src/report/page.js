"use strict";
// Worst first. The first four make a run fail.
const VERDICTS = ["crash", "timeout", "fail", "unexpected pass", "known failure", "pass", "skip"];
const FAILING = 4;
const ROWS_AT_ONCE = 500;

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const results = data.results.map(([name, column, verdict, milliseconds, message, sources, images]) => (
  { name, column, verdict, milliseconds, message, sources, images, rank: VERDICTS.indexOf(verdict) }));
const hidden = new Set();
let shownRows = ROWS_AT_ONCE;
let selected;

// Children that are strings become text nodes, so no name or source is ever read as markup.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children.flat()) made.append(child);
  return made;
}

function badge(verdict, text, attributes, onclick) {
  const made = element("button", { class: "verdict", "data-verdict": verdict, ...attributes }, text);
  made.onclick = () => onclick(made);
  return made;
}

function groupByTest() {
  const byName = new Map();
  for (const result of results) {
    if (!byName.has(result.name)) byName.set(result.name, { name: result.name, cells: [], rank: VERDICTS.length });
    const test = byName.get(result.name);
    test.cells[result.column] = result;
    test.rank = Math.min(test.rank, result.rank);
  }
  return [...byName.values()].sort((one, two) => one.rank - two.rank);
}
const tests = groupByTest();

function showDetail(result) {
  selected = result;
  const device = data.devices[result.column];
  const figure = (kind) => element("figure", {},
    element("img", { src: "data:image/png;base64," + result.images[kind], alt: kind }), element("figcaption", {}, kind));
  const source = ({ name, text }) => element("details", { open: "" }, element("summary", {}, name),
    element("pre", { class: "source" }, text.trimEnd().split("\n").map((line) => element("span", {}, line + "\n"))));
  find("#detail").replaceChildren(element("div", {},
    element("h2", {}, result.name),
    element("p", {}, `${result.verdict} on ${device.name} (${device.id}) in ${result.milliseconds} ms`),
    result.message ? element("pre", {}, result.message) : [],
    result.images ? element("div", { class: "images" }, ["expected", "actual", "difference"].map(figure)) : [],
    [...result.sources].reverse().map(source)));
}

function cell(result) {
  if (!result) return element("td", {});
  return element("td", {}, badge(result.verdict, result.verdict, { "aria-current": result === selected }, (button) => {
    find('[aria-current="true"]')?.setAttribute("aria-current", false);
    button.setAttribute("aria-current", true);
    showDetail(result);
  }));
}

function showTable() {
  const words = find("#search").value.toLowerCase().split(/\s+/);
  const wanted = (result) => !hidden.has(result.verdict)
    && words.every((word) => result.name.toLowerCase().includes(word) || result.message.toLowerCase().includes(word));
  const matching = tests.filter((test) => test.cells.some(wanted));
  find("tbody").replaceChildren(...matching.slice(0, shownRows).map((test) =>
    element("tr", {}, element("td", {}, test.name), data.devices.map((_, column) => cell(test.cells[column])))));
  find("#none").hidden = matching.length > 0;
  find("#more").hidden = matching.length <= shownRows;
  find("#more").textContent = `Show more (${matching.length - shownRows} left)`;
}

function showHeader() {
  const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
  const failing = tests.filter((test) => test.rank < FAILING).length;
  find("#headline").textContent = `${count(tests.length, "test")} on ${count(data.devices.length, "device")}, ${failing} failing`;
  find("thead").append(element("tr", {}, element("th", {}, "Test"), data.devices.map((device) =>
    element("th", { title: device.name }, device.id, element("small", {}, "Vulkan " + device.vulkan)))));
  for (const verdict of VERDICTS) {
    const number = results.filter((result) => result.verdict === verdict).length;
    if (number === 0) continue;
    find("#verdicts").append(badge(verdict, `${number} ${verdict}`, { "aria-pressed": true }, (button) => {
      if (!hidden.delete(verdict)) hidden.add(verdict);
      button.setAttribute("aria-pressed", !hidden.has(verdict));
      showTable();
    }));
  }
}

find("#search").oninput = showTable;
find("#more").onclick = () => { shownRows *= 4; showTable(); };
showHeader();
if (tests.length > 0) showDetail(tests[0].cells.find((result) => result?.rank === tests[0].rank));
showTable();
