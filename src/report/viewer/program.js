/* global element */
/* exported Program, unpack */

/**
 * Numbers are indices into `texts`, except where `mod.rs` says otherwise.
 * @typedef {[attribute: number, fact: number, remark: number, cells: number[]]} Entry
 * @typedef {[name: number, title: number, base: number, entries: Entry[]]} Subject
 * @typedef {[code: number, comment: number, dead: number, subjects: Subject[]]} CodeLine
 * @typedef {{name: string, dead: boolean, lines: number, entry: string}} Heading
 * @typedef {{name: string, title: string, dead: boolean, entry: string, start: number, lines: CodeLine[],
 *   defined?: Map<string, number>}} Definition
 * @typedef {{within: Definition, line: number, name?: string, why?: string}} Spot
 *   A line, perhaps one name on it, and perhaps the fact whose explanation is open.
 */

/** Undoes `pack.rs`. @param {string} packed @returns {Promise<[string[], any]>} */
function unpack(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"))).json();
}

/** The functions of the page, and the way between places in them and their addresses. */
class Program {
  static SYMBOL = String.raw`@(?:"[^"]*"|[-\w$.]+)`;
  /** Perhaps with the path of a part, and the number of a copy. */
  static LOCAL = String.raw`%(?:"[^"]*"|[-\w$.]+)(?:'\d+|\[[\d., ]+\])*`;
  static ADDRESS = new RegExp(`^(${Program.SYMBOL})(?::(.+))?$`);
  /** A function, alone or with a value of it or the start of a description of a place in it; or a local name. */
  static POSITION = new RegExp(
    `(${Program.SYMBOL})(?::(${Program.LOCAL}|ret\\b(?:\\[[\\d., ]+\\])*)|(:\`[^@%\`]*|, [a-z]+))?|${Program.LOCAL}`,
    "g",
  );

  /** @param {Heading[]} headings @param {Record<string, string>} demangled @param {[string[], CodeLine[]]} code */
  constructor(headings, demangled, [texts, lines]) {
    this.texts = texts;
    this.demangled = new Map(Object.entries(demangled));
    let end = 0;
    /** @type {Definition[]} */
    this.functions = headings.map((heading) => {
      const start = end;
      end += heading.lines;
      return { ...heading, title: this.readable(heading.name), start, lines: lines.slice(start, end) };
    });
    this.byName = new Map(this.functions.map((definition) => [definition.name, definition]));
  }

  /** @param {string} symbol */
  readable(symbol) {
    return this.demangled.get(symbol) ?? symbol;
  }

  /** @param {Definition} within @param {string} name @returns {Spot | undefined} */
  local(within, name) {
    if (!within.defined) {
      const defined = (within.defined = new Map([[within.entry, 1]]));
      within.lines.forEach(([, , , all], line) => all.forEach((subject) => defined.set(this.texts[subject[0]], line)));
    }
    const line = within.defined.get(name);
    return line === undefined ? undefined : { within, line, name };
  }

  /** @param {number} anchor See `anchors.rs`. @returns {Spot | undefined} */
  anchored(anchor) {
    const within = this.functions.find(({ start, lines }) => start < anchor && anchor <= start + lines.length);
    return within && { within, line: anchor - 1 - within.start };
  }

  /** Takes `@f`, `@f:%x`, `@f:ret`, or `@f:7` for a line. @param {string} position @returns {Spot | undefined} */
  find(position) {
    const [, name, local = "0"] = Program.ADDRESS.exec(position) ?? [];
    const within = this.byName.get(name);
    if (!within) return undefined;
    if (!/^\d+$/.test(local)) return this.local(within, local);
    return Number(local) < within.lines.length ? { within, line: Number(local) } : undefined;
  }

  /** A line goes by its name if it has only one position, since that outlasts changes to the function. */
  address(/** @type {Spot} */ { within, line, name, why }) {
    const subjects = within.lines[line][3];
    const local = name ?? (line > 0 && ((subjects.length === 1 && this.texts[subjects[0][0]]) || line));
    const position = encodeURI(local ? `${within.name}:${local}` : within.name).replaceAll("?", "%3F");
    return why ? `#${position}?${encodeURIComponent(why)}` : `#${position}`;
  }

  /** The inverse of `address`. People also type positions as `explain` takes them. @param {string} address */
  parse(address) {
    const [position, why = ""] = address.slice(1).split("?");
    try {
      const found = this.find(decodeURIComponent(position)) ?? this.find(position);
      return found && { ...found, why: decodeURIComponent(why) };
    } catch {
      return this.find(position);
    }
  }

  /** @param {string} text @param {Spot | undefined} target @param {string} title */
  link(text, target, title = "") {
    const made = element(target ? "a" : "span", target ? "name" : "", text);
    if (target) made.setAttribute("href", this.address(target));
    if (title) made.title = title;
    return made;
  }

  /**
   * A text in which each position is a link, and functions are demangled.
   * @param {string} text
   * @param {Spot} [place] What the text describes. Local names belong to its function.
   */
  linked(text, place) {
    /** @type {(Node | string)[]} */
    const parts = [];
    let end = 0;
    for (const match of text.matchAll(Program.POSITION)) {
      const [whole, symbol, local, description] = match;
      parts.push(text.slice(end, match.index));
      end = match.index + whole.length;
      if (!symbol) {
        parts.push(this.link(whole, place && this.local(place.within, whole)));
        continue;
      }
      const here = place?.within.name === symbol ? place : undefined;
      const target = (local && this.find(whole)) || ((local || description) && here) || this.find(symbol);
      const title = this.demangled.has(symbol) ? symbol : "";
      parts.push(this.link(this.readable(symbol) + whole.slice(symbol.length), target, title));
    }
    return [...parts, text.slice(end)];
  }
}
