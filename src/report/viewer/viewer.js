/* global element, embeddedData, Derivations */

/**
 * Numbers are indices into `texts`, except where `mod.rs` says otherwise.
 * @typedef {[name: number, title: number, entries: number[]]} Subject
 * @typedef {[code: number, comment: number, dead: number, subjects: Subject[]]} CodeLine
 * @typedef {{name: string, demangled: string | null, dead: boolean, lines: CodeLine[]}} Definition
 */

/** @type {{module: string, given_up: number, functions: Definition[], texts: string[], cells: number[][][]}} */
const { module: moduleName, given_up: givenUp, functions, texts, cells } = embeddedData();
const derivations = new Derivations(texts, cells);
const numberByName = new Map(functions.map(({ name }, number) => [name, number]));

/** A local or global name, perhaps with the number of a copy. */
const NAME = /([%@](?:"[^"]*"|[-\w$.]+)(?:'\d+)?)/;
/** Lines are laid out in groups of this many, when they come into view. */
const GROUP = 100;

const search = element("input", "");
const matchCount = element("div", "faint");
const listing = element("main", "");
const panel = element("aside", "");
const links = functions.map(({ name, demangled, dead }, number) => {
  const link = element("a", dead ? "dead" : "", demangled ?? name.slice(1));
  link.href = `#${number}`;
  link.title = demangled ? `${demangled}\n${name}` : name;
  return link;
});

/** Marks one element of the listing or of the list of functions. @param {string} mark @param {Element[]} chosen */
function markOnly(mark, ...chosen) {
  document.querySelectorAll(`.${mark}`).forEach((marked) => marked.classList.remove(mark));
  chosen.forEach((each) => each.classList.add(mark));
}

/** The row of an attribute, which opens to its explanation. @param {number[]} entry */
function factRow([attribute, fact, cellPlusOne]) {
  const value = texts[fact] ? element("b", "good", texts[fact]) : element("span", "faint", "why not?");
  const row = element("details", "fact", element("summary", "", element("span", "attribute", texts[attribute]), value));
  row.ontoggle = () => {
    row.ontoggle = null;
    row.append(cellPlusOne ? derivations.explain(cellPlusOne - 1) : element("div", "reason", "It has no cell."));
  };
  return row;
}

/** @param {Subject[]} subjects */
function showFacts(subjects) {
  panel.replaceChildren();
  for (const [name, title, flat] of subjects) {
    const entries = Array.from({ length: flat.length / 3 }, (_, index) => flat.slice(3 * index, 3 * index + 3));
    entries.sort((a, b) => Number(!texts[a[1]]) - Number(!texts[b[1]]));
    panel.append(element("h2", "", texts[name], " ", element("span", "faint", texts[title])), ...entries.map(factRow));
    if (entries.length === 0) panel.append(element("p", "faint", "No rule covers this position."));
  }
  if (subjects.length === 0) panel.append(element("p", "faint", "Nothing is deduced about this line."));
  panel.querySelector("details")?.setAttribute("open", "");
  panel.scrollTop = 0;
}

/** @param {number} number */
function showFunction(number) {
  const { name, demangled, lines } = functions[number];
  /** @type {Map<string, {subject: Subject, line: number}>} */
  const defined = new Map();
  lines.forEach(([, , , subjects], line) => subjects.forEach((subject) => defined.set(texts[subject[0]], { subject, line })));
  /** @param {string} text */
  const token = (text) => {
    const local = defined.get(text);
    if (!local && numberByName.has(text)) return Object.assign(element("a", "name", text), { href: `#${numberByName.get(text)}` });
    if (!local) return text;
    const button = element("button", "name", text);
    button.onclick = (event) => {
      event.stopPropagation();
      markOnly("chosen", rows[local.line]);
      markOnly("used", ...[...listing.querySelectorAll("button")].filter((use) => use.textContent === text));
      showFacts([local.subject]);
    };
    return button;
  };
  /** @type {HTMLElement[]} */
  const rows = lines.map(([code, comment, dead, subjects]) => {
    const parts = texts[code].split(NAME).map((part, index) => (index % 2 ? token(part) : part));
    const isCopy = texts[code].startsWith("    ;");
    const row = element("div", dead ? "line dead" : "line", element("span", isCopy ? "code faint" : "code", ...parts));
    if (texts[comment]) row.append(element("span", "comment", texts[comment]));
    row.onclick = () => {
      markOnly("chosen", row);
      markOnly("used");
      showFacts(subjects);
    };
    return row;
  });
  listing.replaceChildren(element("h2", "", demangled ?? name));
  for (let start = 0; start < rows.length; start += GROUP) {
    listing.append(element("div", "group", ...rows.slice(start, start + GROUP)));
  }
  listing.scrollTo(0, 0);
  markOnly("current", links[number]);
  links[number].scrollIntoView({ block: "nearest" });
  panel.replaceChildren(element("p", "faint", "Click a value or a line for its facts, and why they hold or do not."));
  markMatches();
  listing.querySelector(".match")?.scrollIntoView({ block: "center" });
}

function markMatches() {
  const query = search.value.toLowerCase();
  const rows = query ? [...listing.querySelectorAll(".line")] : [];
  markOnly("match");
  rows.filter((row) => row.textContent?.toLowerCase().includes(query)).forEach((row) => row.classList.add("match"));
}

/** Chooses the next line of this function that matches, and after the last one the first. */
function goToNextMatch() {
  const rows = [...listing.querySelectorAll(".match, .chosen")];
  const next = rows[(rows.findIndex((row) => row.classList.contains("chosen")) + 1) % rows.length];
  next?.dispatchEvent(new Event("click"));
  next?.scrollIntoView({ block: "center" });
}

/** Keeps the functions whose name matches, first, and then those whose code or facts do. */
function filterFunctions() {
  const query = search.value.toLowerCase();
  const matches = (/** @type {string} */ text) => text.toLowerCase().includes(query);
  functions.forEach(({ name, demangled, lines }, number) => {
    const byName = matches(name) || matches(demangled ?? "");
    links[number].hidden = !byName && !lines.some(([code, comment]) => matches(texts[code]) || matches(texts[comment]));
    links[number].style.order = byName ? "0" : "1";
  });
  matchCount.textContent = `${links.filter((link) => !link.hidden).length} of ${links.length} functions`;
  markMatches();
}

function followAddress() {
  const number = Number(location.hash.slice(1));
  if (functions.length > 0) showFunction(functions[number] ? number : 0);
  else listing.replaceChildren(element("p", "faint", "This module defines no function."));
}

document.title = `${moduleName} · Ascribe`;
Object.assign(search, { type: "search", placeholder: "Search", title: "Names, code and facts. Enter goes to the next match.", ariaLabel: "Search" });
search.oninput = filterFunctions;
search.addEventListener("keydown", (event) => event.key === "Enter" && goToNextMatch());
const warning = givenUp ? [element("div", "bad", `The budget ran out: ${givenUp} cells were given up.`)] : [];
const header = element("header", "", element("h1", "", moduleName), ...warning, search, matchCount);
document.body.append(element("nav", "", header, element("div", "functions", ...links)), listing, panel);
window.onhashchange = followAddress;
filterFunctions();
followAddress();
