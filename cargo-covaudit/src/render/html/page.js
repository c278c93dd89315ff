// @ts-check
// Draws the report from its JSON. Users' text enters the page only as text nodes and attributes.
"use strict";

/**
 * @typedef {(number | null)[]} Cells For each parameter, the index of its value.
 * @typedef {{name: string, labels: string[], valid: number}} Param
 * @typedef {{cells: Cells, status: string, earns: boolean, test: string, place: string}} Row
 * @typedef {[number, number, number, number]} Pair A parameter and its value, then a later one's.
 * @typedef {{name: string, coverage: string, statuses: string, noun: string, feasible: number,
 *   covered: number, params: Param[], rows: Row[], excluded: {pair: Pair, why: string}[] | null,
 *   curve: number[], existing: number, suite: string, cases: Cells[],
 *   rejections: {cells: Cells, why: string}[]}} Space
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {Node | string} Child
 */

/** Above this many values, the map has one cell for two parameters. */
const MOST_VALUES = 36;

/** @type {<E extends Element>(element: E, attributes: Attributes, children: Child[]) => E} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) element.append(child);
  return element;
}

/** @type {(tag: string, attributes: Attributes, children?: Child[]) => HTMLElement} */
const html = (tag, attributes, children = []) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, children?: Child[]) => Element} */
const svg = (tag, attributes, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(count: number) => number[]} */
const upTo = (count) => [...Array(count).keys()];

/** @type {(pressed: Element, within: Element | null) => void} */
function press(pressed, within) {
  within?.querySelectorAll("[aria-pressed]").forEach((other) => other.removeAttribute("aria-pressed"));
  pressed.setAttribute("aria-pressed", "true");
}

/** The pairs of one space: a heat map, and a panel for the cell that was clicked. */
class Pairs {
  /** @param {Space} space */
  constructor(space) {
    this.space = space;
    this.reasons = new Map((space.excluded ?? []).map(({ pair, why }) => [pair.join(), why]));
    /** For each value of each parameter, one bit for each row that earns with it. */
    this.holders = space.params.map((param) => param.labels.map(() => 0n));
    const distinct = new Map(space.rows.filter((row) => row.earns).map((row) => [row.cells.join(), row]));
    [...distinct.values()].forEach((row, index) =>
      row.cells.forEach((value, param) => {
        if (value !== null) this.holders[param][value] |= 1n << BigInt(index);
      }),
    );
    this.zoom = html("div", {});
    this.detail = html("div", { class: "detail", "aria-live": "polite" }, [
      html("p", { class: "faint" }, ["Click a cell to see its tests."]),
    ]);
  }

  /** @returns {HTMLElement[]} */
  draw() {
    const { params } = this.space;
    const byValue = params.reduce((sum, param) => sum + param.valid, 0) <= MOST_VALUES;
    const ids = upTo(params.length);
    const map = byValue ? this.valueMap(ids.slice(1), ids.slice(0, -1)) : this.paramMap();
    const keys = byValue
      ? [["covered", "covered"], ["missing", "missing"], ["excluded", "excluded"]]
      : [["covered", "all pairs covered"], ["share", "some"], ["missing", "none"]];
    const legend = keys.flatMap(([kind, text]) => [html("span", { class: `cell ${kind}`, style: "--share: .6" }), text]);
    return [
      html("div", { class: "legend" }, legend),
      html("div", { class: "pairs" }, [map, html("aside", {}, [this.zoom, this.detail])]),
    ];
  }

  /** @param {Pair} pair @returns {"covered" | "missing" | "excluded"} */
  status(pair) {
    const [a, x, b, y] = pair;
    if (this.reasons.has(pair.join())) return "excluded";
    return this.holders[a][x] & this.holders[b][y] ? "covered" : "missing";
  }

  /** @param {Pair} pair @returns {string} */
  describe([a, x, b, y]) {
    const [first, second] = [this.space.params[a], this.space.params[b]];
    return `${first.name} = ${first.labels[x]}, ${second.name} = ${second.labels[y]}`;
  }

  /** @param {Attributes} attributes @param {() => void} show @returns {HTMLElement} */
  cell(attributes, show) {
    const button = html("button", { ...attributes, "aria-label": attributes.title });
    button.onclick = () => {
      press(button, button.closest("table"));
      show();
    };
    return button;
  }

  /** @param {number[]} down @param {number[]} across @returns {HTMLElement} */
  valueMap(down, across) {
    const { params } = this.space;
    /** @type {(id: number, draw: (value: number, gap: Attributes) => HTMLElement) => HTMLElement[]} */
    const each = (id, draw) => upTo(params[id].valid).map((value) => draw(value, value ? {} : { class: "gap" }));
    const lines = down.flatMap((b) =>
      each(b, (y) => {
        const name = html("th", { class: "param", rowspan: params[b].valid, title: params[b].name }, [params[b].name]);
        const label = html("th", { title: params[b].labels[y] }, [params[b].labels[y]]);
        const cells = across.filter((a) => a < b).flatMap((a) =>
          each(a, (x, gap) => {
            /** @type {Pair} */
            const pair = [a, x, b, y];
            const status = this.status(pair);
            const title = `${this.describe(pair)}: ${status}`;
            return html("td", gap, [this.cell({ class: `cell ${status}`, title }, () => this.show(pair))]);
          }),
        );
        return html("tr", y ? {} : { class: "first" }, [...(y ? [] : [name]), label, ...cells]);
      }),
    );
    const labels = across.flatMap((a) =>
      each(a, (x, gap) => html("th", { ...gap, title: params[a].labels[x] }, [html("span", {}, [params[a].labels[x]])])),
    );
    const names = across.map((a) =>
      html("th", { class: "param", colspan: params[a].valid, title: params[a].name }, [params[a].name]),
    );
    const footer = [labels, names].map((cells) => html("tr", {}, [html("td", { colspan: 2 }), ...cells]));
    return this.table("map", lines, footer);
  }

  /** @returns {HTMLElement} */
  paramMap() {
    const { params } = this.space;
    /** @type {(a: number, b: number) => HTMLElement} */
    const cell = (a, b) => {
      const statuses = upTo(params[a].valid).flatMap((x) => upTo(params[b].valid).map((y) => this.status([a, x, b, y])));
      const covered = statuses.filter((status) => status === "covered").length;
      const feasible = statuses.filter((status) => status !== "excluded").length;
      const title = `${params[a].name} and ${params[b].name}: ${covered} of ${feasible} pairs`;
      const kind = covered === feasible ? "covered" : "share";
      return this.cell({ class: `cell ${kind}`, style: `--share: ${covered / feasible}`, title }, () => {
        this.zoom.replaceChildren(html("h4", {}, [title]), this.valueMap([b], [a]));
        this.detail.replaceChildren(html("p", { class: "faint" }, ["Click a pair to see its tests."]));
      });
    };
    const lines = upTo(params.length).slice(1).map((b) =>
      html("tr", {}, [html("th", { title: params[b].name }, [params[b].name]), ...upTo(b).map((a) => html("td", {}, [cell(a, b)]))]),
    );
    const names = params.slice(0, -1).map((param) => html("th", { title: param.name }, [html("span", {}, [param.name])]));
    return this.table(params.length > 24 ? "map dense" : "map", lines, [html("tr", {}, [html("td", {}), ...names])]);
  }

  /** @param {string} kind @param {Child[]} body @param {Child[]} footer @returns {HTMLElement} */
  table(kind, body, footer) {
    return html("div", { class: "scroll" }, [html("table", { class: kind }, [html("tbody", {}, body), html("tfoot", {}, footer)])]);
  }

  /** @param {Pair} pair */
  show(pair) {
    const [a, x, b, y] = pair;
    /** @type {(cells: Cells) => boolean} */
    const holds = (cells) => cells[a] === x && cells[b] === y;
    const number = this.space.cases.findIndex(holds) + 1;
    const verdict = {
      covered: "Covered by:",
      missing: number ? `Missing. Case ${number} below covers it.` : "Missing.",
      excluded: `Excluded: ${this.reasons.get(pair.join())}.`,
    }[this.status(pair)];
    /** @type {(row: Row) => string} */
    const note = (row) => (row.earns ? (row.status === "declared" ? ", declared" : "") : `, ${row.status}: earns nothing`);
    const rows = this.space.rows.filter((row) => holds(row.cells));
    const tests = [...new Map(rows.map((row) => [`${row.test} ${row.place}${note(row)}`, row])).values()].map((row) =>
      html("li", {}, [html("code", {}, [row.test]), " ", html("span", { class: "faint" }, [row.place + note(row)])]),
    );
    this.detail.replaceChildren(html("h4", {}, [this.describe(pair)]), html("p", {}, [verdict]), html("ul", {}, tests));
  }
}

/** What the first rows cover: the existing ones, then the new cases. @type {(space: Space) => Element} */
function curve(space) {
  const [left, right, top, bottom] = [70, 690, 12, 190];
  const covered = [0, ...space.curve];
  /** @type {(row: number) => number} */
  const x = (row) => left + ((right - left) * row) / Math.max(space.curve.length, 1);
  /** @type {(count: number) => number} */
  const y = (count) => bottom - ((bottom - top) * count) / space.feasible;
  const points = covered.map((count, row) => `${x(row)},${y(count)}`);
  const levels = [...new Set([0, Math.round(space.feasible / 2), space.feasible])].flatMap((count) => [
    svg("line", { x1: left, x2: right, y1: y(count), y2: y(count) }),
    svg("text", { x: left - 8, y: y(count) + 4, "text-anchor": "end" }, [`${count}`]),
  ]);
  const step = Math.ceil(covered.length / 16);
  const ticks = upTo(covered.length).filter((row) => row % step === 0).map((row) =>
    svg("text", { x: x(row), y: bottom + 18, "text-anchor": "middle" }, [`${row}`]),
  );
  const dots = space.curve.length > 120 ? [] : space.curve.map((count, row) =>
    svg("circle", { class: row < space.existing ? "existing" : "new", cx: x(row + 1), cy: y(count), r: 3.5 }, [
      svg("title", {}, [`${row + 1}: ${count} of ${space.feasible}`]),
    ]),
  );
  const caption = `${space.noun}s covered by the first rows: existing (solid), then new cases (dashed)`;
  return svg("svg", { viewBox: "0 0 704 236", role: "img", "aria-label": caption }, [
    ...levels,
    ...ticks,
    svg("polyline", { class: "existing", points: points.slice(0, space.existing + 1).join(" ") }),
    svg("polyline", { class: "new", points: points.slice(space.existing).join(" ") }),
    ...dots,
    svg("text", { x: (left + right) / 2, y: 230, "text-anchor": "middle" }, [caption]),
  ]);
}

/** @type {(space: Space, before: string, after: string[], rows: [string, Cells, ...string[]][]) => Child[]} */
function list(space, before, after, rows) {
  /** @type {(tag: string, texts: string[]) => HTMLElement} */
  const line = (tag, texts) => html("tr", {}, texts.map((text) => html(tag, {}, [text])));
  const lines = rows.map(([first, cells, ...rest]) =>
    line("td", [first, ...cells.map((value, param) => (value === null ? "?" : space.params[param].labels[value])), ...rest]),
  );
  const header = line("th", [before, ...space.params.map((param) => param.name), ...after]);
  return rows.length ? [html("div", { class: "scroll" }, [html("table", { class: "list" }, [header, ...lines])])] : [];
}

/** @type {(space: Space) => Child[]} */
function page(space) {
  /** @type {(text: string) => HTMLElement} */
  const heading = (text) => html("h3", {}, [text]);
  const noMap = space.params.length > 1 ? "There are too many pairs to draw." : "One parameter has no pairs.";
  const refused = list(space, "", ["because of"], space.rejections.map(({ cells, why }, index) => [`${index + 1}`, cells, why]));
  const rows = list(space, "status", ["test", "at"], space.rows.map((row) => [row.status, row.cells, row.test, row.place]));
  return [
    html("h2", {}, [space.name]),
    html("p", { class: "coverage" }, [space.coverage]),
    html("div", { class: "bar" }, [html("div", { style: `width: ${(100 * space.covered) / space.feasible}%` })]),
    html("p", { class: "faint" }, [`rows: ${space.statuses}`]),
    heading("Pairs"),
    ...(space.excluded ? new Pairs(space).draw() : [html("p", { class: "faint" }, [noMap])]),
    heading("Coverage, row by row"),
    curve(space),
    heading("Cases to add"),
    html("p", {}, [space.suite]),
    ...list(space, "", ["covered"], space.cases.map((cells, index) => [`${index + 1}`, cells, `${space.curve[space.existing + index]}`])),
    ...(refused.length ? [heading("Cases that must fail"), ...refused] : []),
    ...(rows.length ? [html("details", {}, [html("summary", {}, ["Existing rows"]), ...rows])] : []),
  ];
}

/** @type {Space[]} */
const spaces = JSON.parse(document.getElementById("data")?.textContent ?? "[]");
const [nav, main] = [document.querySelector("nav"), document.querySelector("main")];
const tabs = spaces.map((space) => {
  const tab = html("button", {}, [`${space.name} ${Math.floor((100 * space.covered) / space.feasible)}%`]);
  tab.onclick = () => {
    press(tab, nav);
    main?.replaceChildren(...page(space));
  };
  return tab;
});
if (tabs.length > 1) nav?.append(...tabs);
if (tabs.length) tabs[0].click();
else main?.replaceChildren("There is nothing to audit.");
