/* global element, embeddedData, unpack, Program, Derivations, Listing, Search */

/** The three panes. What they show follows from the address, so that Back and shared links work. */
class Viewer {
  static KEYS = "/ searches · ↑ ↓ choose a line · ← → a name in it · Enter opens · Esc returns to the code";

  /** @param {Program} program @param {() => Promise<Derivations>} derivations @param {HTMLElement[]} heading */
  constructor(program, derivations, heading) {
    this.program = program;
    this.derivations = derivations;
    this.listing = new Listing(program, (spot) => this.moveTo(spot));
    this.search = new Search(program, "");
    this.links = new Map(program.functions.map((within) => [within, this.functionLink(within)]));
    this.list = element("div", "functions");
    this.matchCount = element("div", "faint");
    this.panel = Object.assign(element("aside", ""), { ariaLabel: "Facts" });
    this.box = Object.assign(element("input", ""), { type: "search", placeholder: "Search", ariaLabel: "Search" });
    this.box.title = "Names, code, facts, or a position such as @f:%x. Enter goes to the next match.";

    const header = element("header", "", ...heading, this.box, this.matchCount);
    const keys = element("footer", "faint", Viewer.KEYS);
    document.body.append(element("nav", "", header, this.list), this.listing.element, this.panel, keys);
    this.box.oninput = () => this.filter();
    document.addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
    window.onhashchange = () => this.followAddress();
    this.filter();
    this.followAddress();
  }

  /** @param {Definition} within */
  functionLink(within) {
    const link = element("a", within.dead ? "dead" : "", within.title.replace(/^@/, ""));
    return Object.assign(link, { href: this.program.address({ within, line: 0 }), title: within.name, tabIndex: -1 });
  }

  filter() {
    this.search = new Search(this.program, this.box.value);
    this.list.replaceChildren();
    for (const within of this.search.functions) this.list.append(this.links.get(within) ?? "");
    this.list.scrollTop = 0;
    this.matchCount.textContent = `${this.search.functions.length} of ${this.links.size} functions`;
    this.markMatches();
  }

  /** Also makes one function of the list its stop for Tab. */
  markMatches() {
    const { spot, rows } = this.listing;
    const current = spot && this.links.get(spot.within);
    const stop = current?.isConnected ? current : this.list.firstChild;
    for (const link of this.links.values()) {
      link.classList.toggle("current", link === current);
      link.tabIndex = link === stop ? 0 : -1;
    }
    this.listing.mark("match", spot ? this.search.lines(spot.within).map((line) => rows[line]) : []);
  }

  followAddress() {
    const [within] = this.program.functions;
    if (!within) return this.listing.element.append(element("p", "faint", "This module defines no function."));
    const spot = this.program.parse(location.hash);
    this.show(spot ?? { within, line: 0 });
    if (!spot && location.hash) this.panel.prepend(element("p", "bad", `This page has no ${location.hash.slice(1)}.`));
    // The link that was followed may be gone, or be on another line than the chosen one.
    if (!document.activeElement?.closest("nav")) this.listing.element.focus({ preventScroll: true });
  }

  /** @param {Spot} spot */
  moveTo(spot) {
    history.replaceState(null, "", this.program.address(spot));
    this.show(spot);
  }

  /** @param {Spot} spot */
  show(spot) {
    const isNewFunction = spot.within !== this.listing.spot?.within;
    this.listing.show(spot);
    this.showFacts(spot);
    if (!isNewFunction) return;
    this.markMatches();
    this.links.get(spot.within)?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Spot} spot */
  showFacts(spot) {
    const { texts } = this.program;
    const subjects = spot.within.lines[spot.line][3].filter(([name]) => !spot.name || texts[name] === spot.name);
    this.panel.replaceChildren();
    subjects.forEach(([name, title, base, entries], number) => {
      this.panel.append(element("h2", "", this.program.readable(texts[name]), " ", element("span", "faint", texts[title])));
      for (const entry of [...entries].sort((a, b) => Number(!texts[a[1]]) - Number(!texts[b[1]]))) {
        const why = number > 0 ? `${number}.${texts[entry[0]]}` : texts[entry[0]];
        this.panel.append(this.factRow({ ...spot, why }, base, entry));
      }
      if (entries.length === 0) this.panel.append(element("p", "faint", "No rule covers this position."));
    });
    if (subjects.length === 0) this.panel.append(element("p", "faint", "Nothing is deduced about this line."));
    const rows = [...this.panel.querySelectorAll("details")];
    (rows.find((row) => row.dataset.why === spot.why) ?? rows[0])?.setAttribute("open", "");
    this.panel.scrollTop = 0;
  }

  /** The row of an attribute, which opens to its explanation. @param {Spot} spot @param {number} base */
  factRow(spot, base, /** @type {Entry} */ [attribute, fact, remark, cells]) {
    const { texts } = this.program;
    const said = element("b", "good", ...this.program.linked(texts[fact], spot));
    const value = texts[fact] ? said : element("span", "faint", "why not?");
    const summary = element("summary", "", element("span", "attribute", texts[attribute]), value);
    const row = element("details", "fact", summary);
    row.dataset.why = spot.why;
    summary.onclick = () => void (row.open || history.replaceState(null, "", this.program.address(spot)));
    row.ontoggle = async () => {
      row.ontoggle = null;
      const derivations = await this.derivations();
      const trees = cells.map((cell) => derivations.explain(base + cell));
      const words = texts[remark] || (trees.length === 0 && "The attribute keeps no derivation of this.");
      row.append(...(words ? [element("div", "reason", words, ...trees)] : trees));
    };
    return row;
  }

  /** @param {KeyboardEvent} event @returns {boolean} Whether the key was used. */
  press({ key, target, shiftKey, ctrlKey, metaKey }) {
    const { spot, element: code } = this.listing;
    const focus = (/** @type {Element | null} */ next) => next instanceof HTMLElement && (next.focus(), true);
    if (!(target instanceof HTMLElement) || !spot || ctrlKey || metaKey) return false;
    if (key === "Escape") return focus(code);
    if (target === this.box) {
      const next = key === "Enter" && this.search.next(spot, shiftKey ? -1 : 1);
      if (next) location.hash = this.program.address(next);
      // The event comes later, perhaps after the next key.
      if (next) this.show(next);
      return key === "ArrowDown" && focus(this.list.firstElementChild);
    }
    if (key === "/") this.box.select();
    if (key === "/") return focus(this.box);
    if (target === code) return key === "Enter" && focus(this.panel.querySelector("summary"));
    if (target.parentElement !== this.list) return false;
    if (key === "ArrowUp") return focus(target.previousElementSibling ?? this.box);
    return key === "ArrowDown" && focus(target.nextElementSibling);
  }
}

async function openViewer() {
  /**
   * @type {{module: string, given_up: number, functions: Heading[], demangled: Record<string, string>, code: string,
   *   cells: string}}
   */
  const data = embeddedData();
  document.title = `${data.module} · Ascribe`;
  const program = new Program(data.functions, data.demangled, await unpack(data.code));
  /** @type {Promise<Derivations> | undefined} */
  let unpacked;
  const derivations = () => (unpacked ??= unpack(data.cells).then((cells) => new Derivations(program, cells)));
  const warning = data.given_up ? [element("div", "bad", `The budget ran out: ${data.given_up} cells were given up.`)] : [];
  new Viewer(program, derivations, [element("h1", "", data.module), ...warning]);
}

openViewer();
