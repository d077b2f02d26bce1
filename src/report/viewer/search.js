/* exported Search */

/** What matches one query, among names, code and facts. */
class Search {
  /** Each function's lines in lower case. @type {Map<Definition, string[]>} */
  static lowered = new Map();
  /** The rank of a function that only its code or its facts make a match. */
  static BY_CODE = 4;

  /** @param {Program} program @param {string} typed */
  constructor(program, typed) {
    this.program = program;
    this.typed = typed.trim();
    this.query = this.typed.toLowerCase();
    this.named = program.find(this.typed);
    this.isFresh = true;
    const ranked = program.functions.map((within) => ({ within, rank: this.query ? this.rank(within) : 0 }));
    const found = ranked.filter(({ rank }) => rank < Infinity).sort((a, b) => a.rank - b.rank);
    /** The best first. */
    this.functions = found.map(({ within }) => within);
    this.hasNameMatch = found[0]?.rank < Search.BY_CODE;
  }

  /** A demangled name also goes without its parameters, and without its scopes. @param {Definition} within */
  rank(within) {
    const path = within.title.replace(/\(.*/, "");
    const names = [within.name, within.name.slice(1), within.title, path, path.split("::").at(-1) ?? ""];
    if (within === this.named?.within || names.includes(this.typed)) return 0;
    const lowered = names.map((name) => name.toLowerCase());
    if (lowered.includes(this.query)) return 1;
    if (lowered.some((name) => name.startsWith(this.query))) return 2;
    if (lowered.some((name) => name.includes(this.query))) return 3;
    return this.text(within).some((line) => line.includes(this.query)) ? Search.BY_CODE : Infinity;
  }

  /** @param {Definition} within */
  text(within) {
    const { texts } = this.program;
    const lower = (/** @type {CodeLine} */ [code, comment], /** @type {number} */ line) =>
      `${texts[code]}\n${texts[comment]}\n${line === 0 ? within.title : ""}`.toLowerCase();
    const lines = Search.lowered.get(within) ?? within.lines.map(lower);
    Search.lowered.set(within, lines);
    return lines;
  }

  /** The numbers of the lines that match. @param {Definition} within */
  lines(within) {
    return this.query ? this.text(within).flatMap((line, number) => (line.includes(this.query) ? [number] : [])) : [];
  }

  /**
   * Where Enter goes: first to what the query names, then from match to match, through the functions as listed.
   * @param {Spot} from @param {1 | -1} direction @returns {Spot | undefined}
   */
  next(from, direction) {
    if (!this.query) return undefined;
    if (this.isFresh) {
      this.isFresh = false;
      const named = this.named ?? (this.typed.startsWith("%") ? this.program.local(from.within, this.typed) : undefined);
      if (named || this.hasNameMatch) return named ?? { within: this.functions[0], line: 0 };
    }
    const nearest = direction > 0 ? 0 : -1;
    const line = this.lines(from.within).filter((other) => (other - from.line) * direction > 0).at(nearest);
    if (line !== undefined) return { within: from.within, line };
    const current = this.functions.indexOf(from.within);
    const within = this.functions.at(current < 0 ? nearest : (current + direction) % this.functions.length);
    return within && { within, line: this.lines(within).at(nearest) ?? 0 };
  }
}
