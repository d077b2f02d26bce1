/* global element, Program */
/* exported Listing */

/** The code of one function. It is one stop for Tab; the arrow keys move within it. */
class Listing {
  /** Lines are laid out in groups of this many, when they come into view. */
  static GROUP = 100;
  static NAME = new RegExp(`(${Program.SYMBOL}|${Program.LOCAL})`);
  /** How many lines each key moves. @type {Record<string, number>} */
  static MOVES = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };

  /** @param {Program} program @param {(spot: Spot) => void} moveTo Goes somewhere without a step in the history. */
  constructor(program, moveTo) {
    this.program = program;
    this.moveTo = moveTo;
    /** @type {Spot | undefined} */
    this.spot = undefined;
    /** @type {HTMLElement[]} */
    this.rows = [];
    this.element = Object.assign(element("main", ""), { tabIndex: 0, ariaLabel: "Code" });
    this.element.onkeydown = (event) => this.press(event);
  }

  /** @param {Definition} within @param {number} line */
  row(within, line) {
    const { program } = this;
    const [code, comment, dead] = within.lines[line];
    const token = (/** @type {string} */ name) => {
      const target = name.startsWith("@") ? program.find(name) : program.local(within, name);
      const link = program.link(name, target, program.demangled.get(name));
      if (target) link.tabIndex = -1;
      return link;
    };
    const parts = program.texts[code].split(Listing.NAME).map((part, index) => (index % 2 ? token(part) : part));
    const isCopy = program.texts[code].startsWith("    ;");
    const row = element("div", dead ? "line dead" : "line", element("span", isCopy ? "code faint" : "code", ...parts));
    if (program.texts[comment]) row.append(element("span", "comment", program.texts[comment]));
    row.onclick = ({ target }) => {
      if (!(target instanceof HTMLAnchorElement)) location.hash = program.address({ within, line });
    };
    return row;
  }

  /** @param {Spot} spot */
  show(spot) {
    const { within, line, name } = spot;
    if (within !== this.spot?.within) {
      this.rows = within.lines.map((_, number) => this.row(within, number));
      this.element.replaceChildren(element("h2", "", within.title));
      for (let start = 0; start < this.rows.length; start += Listing.GROUP) {
        this.element.append(element("div", "group", ...this.rows.slice(start, start + Listing.GROUP)));
      }
      this.element.scrollTo(0, 0);
    }
    this.spot = spot;
    this.mark("chosen", [this.rows[line]]);
    this.mark("used", name ? [...this.element.querySelectorAll("a")].filter((use) => use.textContent === name) : []);
    const [row, view] = [this.rows[line].getBoundingClientRect(), this.element.getBoundingClientRect()];
    const isNear = row.height > 0 && row.bottom > view.top - row.height && row.top < view.bottom + row.height;
    this.rows[line].scrollIntoView({ block: isNear ? "nearest" : "center" });
  }

  /** Gives a class to these elements and to no others. @param {string} mark @param {Element[]} chosen */
  mark(mark, chosen) {
    this.element.querySelectorAll(`.${mark}`).forEach((marked) => marked.classList.remove(mark));
    chosen.forEach((each) => each.classList.add(mark));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (!this.spot || event.altKey || event.ctrlKey || event.metaKey) return;
    const { within, line } = this.spot;
    if (event.key in Listing.MOVES) {
      this.element.focus({ preventScroll: true });
      this.moveTo({ within, line: Math.max(0, Math.min(this.rows.length - 1, line + Listing.MOVES[event.key])) });
    } else if (event.key === "ArrowRight" || event.key === "ArrowLeft") {
      const names = [...this.rows[line].querySelectorAll("a")];
      const current = names.findIndex((name) => name === document.activeElement);
      names.at(event.key === "ArrowRight" ? (current + 1) % names.length : Math.max(current, 0) - 1)?.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}
