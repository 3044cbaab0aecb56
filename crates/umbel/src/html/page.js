"use strict";
// Both panes draw only the rows in view, so their size does not matter. Text is only ever set as text.
const ROW_HEIGHT = 20, ROW_LENGTH = 400, MAX_INDENT = 40, FIRST_ROWS = 60, MAX_LISTED_MARKS = 200;
// Browsers cut an element off at some millions of pixels.
const MAX_HEIGHT = 8e6;
const TOKEN = 1, ERROR = 2, MISSING = 4;
const byId = (id) => document.getElementById(id);

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** The index of the last of the sorted `values` that is at most `value`. */
function lastUpTo(values, value) {
  let [low, high] = [0, values.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle; else high = middle;
  }
  return low;
}

class Pane {
  constructor(box, count, makeRow) {
    Object.assign(this, { box, count, makeRow });
    box.onscroll = () => this.draw();
  }

  /** How many pixels of rows one pixel of scrolling passes. */
  get scale() {
    const hidden = this.count() * ROW_HEIGHT - this.box.clientHeight;
    return Math.max(1, hidden / (MAX_HEIGHT - this.box.clientHeight));
  }

  draw() {
    const { box } = this, rows = [];
    box.firstChild.style.height = `${Math.min(MAX_HEIGHT, this.count() * ROW_HEIGHT)}px`;
    const top = box.scrollTop * this.scale;
    for (let index = Math.floor(top / ROW_HEIGHT); index < this.count() && index * ROW_HEIGHT < top + box.clientHeight; index++) {
      rows.push(this.makeRow(index));
      rows.at(-1).style.top = `${box.scrollTop + index * ROW_HEIGHT - top}px`;
    }
    box.firstChild.replaceChildren(...rows);
  }

  reveal(index) {
    this.draw();
    const { box } = this, offset = index * ROW_HEIGHT - box.scrollTop * this.scale;
    if (offset < 0 || offset > box.clientHeight - ROW_HEIGHT) box.scrollTop = (index * ROW_HEIGHT - box.clientHeight / 3) / this.scale;
    this.draw();
  }
}

class View {
  constructor([, source, kinds, data, marks, note]) {
    const count = data.length / 5, column = (index) => Uint32Array.from({ length: count }, (_, node) => data[5 * node + index]);
    [this.kind, this.depth, this.start, this.end, this.flags] = [0, 1, 2, 3, 4].map(column);
    Object.assign(this, { source, kinds, count, chosen: 0, isOpen: new Uint8Array(count) });
    this.marks = marks.map(([kind, start, end, message]) => ({ kind, start, end, message }));
    this.link();
    this.splitRows();
    this.ambiguous = new Set(this.marks.filter((it) => it.kind == "ambiguity").map((it) => this.nodeOf(it)));
    this.sourcePane = new Pane(byId("source"), () => this.rowStarts.length, (row) => this.sourceRow(row));
    this.treePane = new Pane(byId("tree"), () => this.shown.length, (row) => this.treeRow(this.shown[row]));
    this.unfoldFirstLevels();
    this.listMarks(note);
    this.choose(0);
    if (this.marks[0]?.kind == "error") this.choose(this.nodeOf(this.marks[0]));
  }

  /** Nodes come in preorder, so each is followed by its descendants, up to `after`. */
  link() {
    const path = [];
    [this.parent, this.after, this.flaws] = [new Int32Array(this.count), new Uint32Array(this.count), []];
    for (let node = 0; node <= this.count; node++) {
      while (path.length > (this.depth[node] ?? 0)) this.after[path.pop()] = node;
      this.parent[node] = path.at(-1) ?? -1;
      path.push(node);
      const kind = this.flags[node] & ERROR ? "skipped" : this.flags[node] & MISSING && "missing";
      if (kind) this.flaws.push({ kind, start: this.start[node], end: this.end[node] });
    }
  }

  splitRows() {
    [this.rowStarts, this.rowLines] = [[], []];
    let offset = 0;
    this.source.split("\n").forEach((line, index) => {
      for (let column = 0; column == 0 || column < line.length; column += ROW_LENGTH) {
        this.rowStarts.push(offset + column);
        this.rowLines.push(index + 1);
      }
      offset += line.length + 1;
    });
  }

  *children(node) {
    for (let child = node + 1; child < this.after[node]; child = this.after[child]) yield child;
  }

  unfoldFirstLevels() {
    const queue = [0];
    for (const node of queue) {
      const children = [...this.children(node)];
      if (node > 0 && queue.length + children.length > FIRST_ROWS) break;
      this.isOpen[node] = 1;
      if (children.length > FIRST_ROWS) break;
      queue.push(...children);
    }
  }

  /** The lowest node that covers a stretch. */
  nodeOf({ start, end }, node = 0) {
    for (let child = node + 1; child < this.after[node]; ) {
      if (this.start[child] <= start && end <= this.end[child]) [node, child] = [child, child + 1];
      else child = this.after[child];
    }
    return node;
  }

  choose(node) {
    this.chosen = node;
    for (let above = this.parent[node]; above >= 0; above = this.parent[above]) this.isOpen[above] = 1;
    this.shown = [];
    for (let next = 0; next < this.count; next = this.isOpen[next] ? next + 1 : this.after[next]) this.shown.push(next);
    this.treePane.reveal(lastUpTo(this.shown, node));
    this.sourcePane.reveal(lastUpTo(this.rowStarts, this.start[node]));
  }

  setOpen(node, isOpen, end = node + 1) {
    this.isOpen.fill(+isOpen, node, end);
    this.choose(node);
  }

  press(key) {
    const { chosen, shown } = this, row = lastUpTo(shown, chosen), isOpen = this.isOpen[chosen] && this.after[chosen] > chosen + 1;
    if (key == "ArrowDown" || key == "ArrowUp") this.choose(shown[row + (key == "ArrowUp" ? -1 : 1)] ?? chosen);
    else if (key == "ArrowRight") this.setOpen(chosen, true);
    else if (key == "ArrowLeft") isOpen ? this.setOpen(chosen, false) : this.choose(Math.max(0, this.parent[chosen]));
    else return true;
    return false;
  }

  treeRow(node) {
    const flags = this.flags[node], hasChildren = this.after[node] > node + 1;
    const row = element("div", node == this.chosen ? "row chosen" : "row");
    const toggle = element("span", "toggle", hasChildren ? "▸▾"[this.isOpen[node]] : "");
    const mark = flags & (ERROR | MISSING) ? " error" : this.ambiguous.has(node) ? " ambiguity" : "";
    const text = this.source.slice(this.start[node], Math.min(this.end[node], this.start[node] + 80)).replace(/\s+/g, " ");
    const shown = flags & MISSING ? "missing" : hasChildren && this.isOpen[node] ? "" : text;
    row.append(toggle, element("span", `kind ${flags & TOKEN ? "token" : "rule"}${mark}`, this.kinds[this.kind[node]]), element("span", "text", ` ${shown}`));
    // A deep tree starts from the left again, so that it stays in view.
    row.style.paddingLeft = `${1 + 1.5 * (this.depth[node] % MAX_INDENT)}ch`;
    Object.assign(row, { role: "treeitem", ariaLevel: this.depth[node] + 1, ariaExpanded: hasChildren ? !!this.isOpen[node] : null });
    row.onclick = (event) => (event.target == toggle ? this.setOpen(node, !this.isOpen[node]) : this.choose(node));
    return row;
  }

  sourceRow(index) {
    const [start, line] = [this.rowStarts[index], this.rowLines[index]];
    const end = this.rowLines[index + 1] == line ? this.rowStarts[index + 1] : (this.rowStarts[index + 1] ?? this.source.length + 1) - 1;
    const chosen = this.chosen > 0 ? [{ kind: "chosen", start: this.start[this.chosen], end: this.end[this.chosen] }] : [];
    const marks = [chosen, this.marks, this.flaws].flatMap((all) => all.filter((it) => it.start <= end && it.end >= start));
    const cuts = [...new Set([start, end, ...marks.flatMap((it) => [it.start, it.end])])].filter((it) => it >= start && it <= end);
    const [row, code] = [element("div", "row"), element("span", "code")];
    cuts.sort((a, b) => a - b).forEach((from, rank) => {
      const to = cuts[rank + 1] ?? from, own = marks.filter((it) => it.start <= from && (from < it.end || it.start == from));
      const piece = element("span", own.map((it) => it.kind).join(" "), this.source.slice(from, to));
      piece.title = own.flatMap((it) => it.message ?? []).join("\n");
      piece.onclick = (event) => {
        const offset = from + this.columnAt(piece, event.clientX);
        this.choose(this.nodeOf({ start: offset, end: offset + 1 }));
      };
      code.append(piece);
    });
    row.append(element("span", "number", this.rowLines[index - 1] == line ? "" : line), code);
    return row;
  }

  columnAt(piece, x) {
    const range = document.createRange();
    for (let column = 0; column < piece.textContent.length; column++) {
      range.setStart(piece.firstChild, column);
      range.setEnd(piece.firstChild, column + 1);
      if (range.getBoundingClientRect().right >= x) return column;
    }
    return 0;
  }

  listMarks(note) {
    const counted = (count, one, many) => `${count.toLocaleString("en")} ${count == 1 ? one : many}`;
    const nErrors = this.marks.filter((it) => it.kind == "error").length;
    const ambiguities = note || counted(this.marks.length - nErrors, "ambiguity", "ambiguities");
    byId("summary").textContent = [counted(this.count, "node", "nodes"), counted(nErrors, "error", "errors"), ambiguities].join(" · ");
    byId("marks").replaceChildren(...this.marks.slice(0, MAX_LISTED_MARKS).map((mark) => {
      const item = element("div", mark.kind, `Line ${this.rowLines[lastUpTo(this.rowStarts, mark.start)]}: ${mark.message}`);
      item.onclick = () => this.choose(this.nodeOf(mark));
      return item;
    }));
  }
}

addEventListener("DOMContentLoaded", () => {
  const files = [...document.querySelectorAll('script[type="application/json"]')].map((it) => JSON.parse(it.textContent));
  let view;
  const show = (index) => {
    document.title = files[index][0];
    view = new View(files[index]);
  };
  byId("files").append(...files.map(([title]) => element("option", "", title)));
  byId("files").onchange = (event) => show(event.target.selectedIndex);
  byId("unfold").onclick = () => view.setOpen(view.chosen, true, view.after[view.chosen]);
  byId("fold").onclick = () => view.setOpen(view.chosen, false, view.after[view.chosen]);
  byId("tree").onkeydown = (event) => view.press(event.key);
  onresize = () => view?.choose(view.chosen);
  if (files.length > 0) show(0); else byId("summary").textContent = "No file has a tree.";
});
