/* global element */
/* exported Derivations */

/**
 * @typedef {Record<"lattice" | "key" | "value" | "spoiled" | "line" | "reasons" | "text" | "entrance" | "inputs"
 *   | "distance", number[]>} Graph
 * @typedef {{number: number, text: string, line: number, inputs: number[]}} Reason
 */

/** Draws the graph of `cells.rs` as trees, each level when it is opened. */
class Derivations {
  /** How many reasons a cell lists at first. */
  static BREADTH = 6;
  /** How many more a click lists. */
  static BATCH = 100;
  /** How many cells deep a fact's derivation is open at first. */
  static DEPTH = 3;
  /** How many links of a chain are drawn at each end at first. */
  static CHAIN_END = 12;

  /** @param {Program} program @param {[string[], Graph]} cells */
  constructor(program, [texts, graph]) {
    this.program = program;
    this.texts = texts;
    this.graph = graph;
    this.firstReason = Derivations.starts(graph.reasons);
    this.firstInput = Derivations.starts(graph.inputs);
  }

  /** Where each run starts, from the lengths of the runs. @param {number[]} lengths */
  static starts(lengths) {
    const starts = new Uint32Array(lengths.length + 1);
    lengths.forEach((length, index) => (starts[index + 1] = starts[index] + length));
    return starts;
  }

  /** A button that gives way to what it stands for. @param {string} label @param {() => HTMLElement[]} draw */
  static folded(label, draw) {
    const button = element("button", "more", label);
    button.onclick = () => {
      const drawn = draw();
      button.replaceWith(...drawn);
      drawn[0].tabIndex = -1;
      drawn[0].focus();
    };
    return button;
  }

  /** @param {number} cell */
  isSpoiled(cell) {
    return this.graph.spoiled[cell] === 1;
  }

  /** @param {number} cell @returns {Reason[]} */
  reasons(cell) {
    const { reasons, text, entrance, line, distance } = this.graph;
    return Array.from({ length: reasons[cell] }, (_, index) => {
      const number = this.firstReason[cell] + index;
      const inputs = distance.slice(this.firstInput[number], this.firstInput[number + 1]).map((far) => cell + far);
      return { number, text: this.texts[text[number]], line: entrance[number] || line[cell], inputs };
    });
  }

  /** @param {Reason} reason @param {HTMLElement[]} below */
  sentence({ text, line }, ...below) {
    return element("div", "reason", ...this.program.linked(text, this.program.anchored(line)), ...below);
  }

  /** The derivation of a fact; where there is no fact, the chain to what spoiled it. @param {number} cell */
  explain(cell) {
    if (!this.isSpoiled(cell)) return this.tree(cell, Derivations.DEPTH);
    const links = this.chain(cell);
    const draw = (/** @type {number} */ start, /** @type {number} */ end) =>
      links.slice(start, end).map((link) => {
        if (!link.reason) return this.tree(link.cell, 1, "because it grows round a cycle, until it says nothing");
        if (link === links.at(-1)) return this.tree(link.cell, 1, "", link.reason);
        return element("div", "link", this.tree(link.cell, 0), this.sentence(link.reason));
      });
    const [start, end] = [Derivations.CHAIN_END, links.length - Derivations.CHAIN_END];
    if (end - start <= 1) return element("div", "", ...draw(0, links.length));
    const middle = Derivations.folded(`… ${end - start} more steps`, () => draw(start, end));
    return element("div", "", ...draw(0, start), middle, ...draw(end, links.length));
  }

  /**
   * The shortest way through spoiled cells to a reason that rests on none. The last link of a cycle has no reason.
   * @param {number} start
   */
  chain(start) {
    /** @typedef {{cell: number, reason?: Reason}} Link */
    /** @type {Map<number, Link | undefined>} */
    const cameFrom = new Map([[start, undefined]]);
    /** @type {Link} */
    let last = { cell: start };
    for (const cell of cameFrom.keys()) {
      const reasons = this.reasons(cell);
      last = { cell, reason: reasons.find(({ inputs }) => !inputs.some((input) => this.isSpoiled(input))) };
      if (last.reason) break;
      for (const reason of reasons) {
        for (const input of reason.inputs) {
          if (this.isSpoiled(input) && !cameFrom.has(input)) cameFrom.set(input, { cell, reason });
        }
      }
    }
    const links = [last];
    for (let link = cameFrom.get(last.cell); link; link = cameFrom.get(link.cell)) links.push(link);
    return links.reverse();
  }

  /** @param {number} cell */
  label(cell) {
    const { program, texts, graph } = this;
    const place = program.anchored(graph.line[cell]);
    const key = program.linked(texts[graph.key[cell]], place);
    const value = element("b", this.isSpoiled(cell) ? "bad" : "good", ...program.linked(texts[graph.value[cell]], place));
    return element("summary", "", `${texts[graph.lattice[cell]]}[`, ...key, "] = ", value);
  }

  /**
   * @param {number} cell
   * @param {number} depth How many levels are open.
   * @param {string} remark A line above the reasons.
   * @param {Reason} [first] The reason to list first.
   * @returns {HTMLElement}
   */
  tree(cell, depth, remark = "", first = undefined) {
    const details = element("details", "cell", this.label(cell));
    const draw = (/** @type {Reason} */ reason) =>
      this.sentence(reason, ...reason.inputs.map((input) => this.tree(input, this.isSpoiled(input) ? 0 : depth - 1)));
    /** @param {Reason[]} reasons @param {number} most @returns {HTMLElement[]} */
    const list = (reasons, most) => {
      const rest = reasons.slice(most);
      const more = () => Derivations.folded(`and ${rest.length} more`, () => list(rest, Derivations.BATCH));
      return [...reasons.slice(0, most).map(draw), ...(rest.length > 0 ? [more()] : [])];
    };
    const fill = () => {
      details.ontoggle = null;
      if (remark) details.append(element("div", "reason", remark));
      const isFirst = (/** @type {Reason} */ reason) => Number(reason.number === first?.number);
      details.append(...list(this.reasons(cell).sort((a, b) => isFirst(b) - isFirst(a)), Derivations.BREADTH));
    };
    details.ontoggle = fill;
    if (depth > 0) fill();
    details.open = depth > 0;
    return details;
  }
}
