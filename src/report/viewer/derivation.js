/* global element */
/* exported Derivations */

/** Draws the graph of `cells.rs` as trees, each level when it is opened. */
class Derivations {
  /** How many reasons a cell lists at first. */
  static BREADTH = 6;
  /** How many cells deep a fact's derivation is open at first. */
  static DEPTH = 3;
  /** How many links of a chain are drawn at each end. */
  static CHAIN_END = 12;

  /** @param {string[]} texts @param {number[][][]} cells */
  constructor(texts, cells) {
    this.texts = texts;
    this.cells = cells;
  }

  /** @param {number} cell */
  isSpoiled(cell) {
    return this.cells[cell][0][3] === 1;
  }

  /** The derivation of a fact; where there is no fact, the chain to what spoiled it. @param {number} cell */
  explain(cell) {
    if (!this.isSpoiled(cell)) return this.tree(cell, Derivations.DEPTH);
    const links = this.chain(cell);
    const drawn = links.map(({ cell, reason }, index) => {
      if (!reason) return this.tree(cell, 1, "because it grows round a cycle, until it says nothing");
      if (index === links.length - 1) return this.tree(cell, 1, "", reason);
      return element("div", "link", this.tree(cell, 0), element("div", "reason", this.texts[reason[0]]));
    });
    const hidden = drawn.length - 2 * Derivations.CHAIN_END;
    if (hidden > 1) drawn.splice(Derivations.CHAIN_END, hidden, element("div", "reason", `… ${hidden} more steps`));
    return element("div", "", ...drawn);
  }

  /**
   * The shortest way through spoiled cells to a reason that rests on none. The last link of a cycle has no reason.
   * @param {number} start
   */
  chain(start) {
    /** @typedef {{cell: number, reason?: number[]}} Link */
    /** @type {Map<number, Link | undefined>} */
    const cameFrom = new Map([[start, undefined]]);
    /** @type {Link} */
    let last = { cell: start };
    for (const cell of cameFrom.keys()) {
      const reasons = this.cells[cell].slice(1);
      last = { cell, reason: reasons.find((reason) => !reason.slice(1).some((input) => this.isSpoiled(input))) };
      if (last.reason) break;
      for (const reason of reasons) {
        for (const input of reason.slice(1)) {
          if (this.isSpoiled(input) && !cameFrom.has(input)) cameFrom.set(input, { cell, reason });
        }
      }
    }
    const links = [last];
    for (let link = cameFrom.get(last.cell); link; link = cameFrom.get(link.cell)) links.push(link);
    return links.reverse();
  }

  /**
   * @param {number} cell
   * @param {number} depth How many levels are open.
   * @param {string} remark A line above the reasons.
   * @param {number[]} [first] The reason to list first.
   * @returns {HTMLElement}
   */
  tree(cell, depth, remark = "", first = undefined) {
    const [[lattice, key, value], ...reasons] = this.cells[cell];
    reasons.sort((a, b) => Number(b === first) - Number(a === first));
    const result = element("b", this.isSpoiled(cell) ? "bad" : "good", this.texts[value]);
    const label = element("summary", "", `${this.texts[lattice]}[${this.texts[key]}] = `, result);
    const details = element("details", "cell", label);
    /** @param {number[]} reason */
    const draw = ([text, ...inputs]) => {
      const below = inputs.map((input) => this.tree(input, this.isSpoiled(input) ? 0 : depth - 1));
      return element("div", "reason", this.texts[text], ...below);
    };
    const listMore = () => {
      details.append(...reasons.splice(0, Derivations.BREADTH).map(draw));
      if (reasons.length === 0) return;
      const more = details.appendChild(element("button", "more", `and ${reasons.length} more`));
      more.onclick = () => {
        more.remove();
        listMore();
      };
    };
    const fill = () => {
      details.ontoggle = null;
      if (remark) details.append(element("div", "reason", remark));
      listMore();
    };
    details.ontoggle = fill;
    if (depth > 0) fill();
    details.open = depth > 0;
    return details;
  }
}
