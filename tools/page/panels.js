// The DOM panels around the canvas. Text is inserted only as text nodes, so names and source are never parsed as HTML.

/** @param {string} id */
const getElement = (id) => document.getElementById(id);
/** @param {number} number */
const formatCount = (number) => Math.round(number).toLocaleString("en");
/** @param {number} number @param {string} noun */
const formatPlural = (number, noun) => `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @param {number} bytes */
const formatSize = (bytes) => (bytes >= 1024 ? `${+(bytes / 1024).toFixed(1)} KiB` : `${bytes} B`);
/** @param {SourceLocation} location */
const formatLocation = (location) => (location.file ? `${location.file.split("/").at(-1)}:${location.line}` : "an unknown line");

/**
 * Creates an element from `selector`, a tag with classes such as "p.dim", and appends the truthy `children`.
 * @param {string} selector
 * @param {...(ElementChild | ElementChild[])} children
 */
function createElement(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  element.append(.../** @type {(Node | string)[]} */ (children.flat().filter((child) => child)));
  return element;
}

/** @param {HTMLElement} element @param {() => void} action */
const setClickHandler = (element, action) => Object.assign(element, { onclick: action });
/** @param {string} pipe */
const createPipeTag = (pipe) => createElement(`span.pipe.${PIPES.includes(pipe) ? pipe : "S"}`, pipe);

/** @param {Launch} launch @param {number} row */
function describeStall(launch, row) {
  if (!launch.isFinished(row)) return "never goes on";
  const cause = launch.getCause(row);
  if (cause < 0) return "stalled";
  return launch.getCore(cause) === launch.getCore(row) ? `waits for ${launch.getPipe(cause)}` : `waits for core ${launch.getCore(cause).number}`;
}

/**
 * @param {Launch} launch
 * @param {number} row
 * @param {RowCallback} onSelect
 */
function createInstructionLink(launch, row, onSelect) {
  return setClickHandler(createElement("span.link", launch.getLabel(row).text, " ", createElement("code.dim", formatLocation(launch.getLocation(row)))), () => onSelect(row));
}

/**
 * Returns paragraphs that describe the cycles and memory accesses of `row`.
 * @param {Launch} launch
 * @param {number} row
 */
function createInstructionDetails(launch, row) {
  const [start, finish] = [launch.getStartCycle(row), launch.getFinishCycle(row)];
  let time = `cycles ${formatCount(start)} to ${formatCount(finish)} (${formatCount(finish - start)})`;
  if (!launch.isFinished(row)) time = "never finishes";
  else if (launch.isSet(row) || start === finish) time = `at cycle ${formatCount(finish)}`;
  const accesses = launch.getAccesses(row).map(({ verb, isInUb, buffer, name, begin, bytes }) => {
    const first = begin - (buffer?.begin ?? 0);
    return createElement("p", `${verb} ${isInUb ? "" : "GM "}`, createElement("code", name), ` bytes ${first}–${first + bytes - 1}`);
  });
  const omittedCount = launch.getAccessCount(row) - accesses.length;
  return [createElement("p.dim", `issued at ${formatCount(launch.getIssueCycle(row))}; ${time}`), ...accesses, omittedCount > 0 && createElement("p.dim", `and ${formatPlural(omittedCount, "more range")}`)];
}

/**
 * @param {Launch} launch
 * @param {number} row
 * @param {MouseEvent} mouse
 */
function showTooltip(launch, row, mouse) {
  const tip = getElement("tip");
  tip.hidden = row === undefined;
  if (tip.hidden) return;
  tip.replaceChildren(createElement("div", createElement("b", launch.getLabel(row).text), " ", createElement("code.dim", formatLocation(launch.getLocation(row))),
    launch.isStalled(row) && createElement("p", describeStall(launch, row)), createInstructionDetails(launch, row)));
  tip.style.left = `${Math.min(mouse.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${mouse.clientY + 16}px`;
}

/** @param {Finding} finding */
function createFindingCard(finding) {
  /** @param {string} label @param {...ElementChild} text */
  const createDetail = (label, ...text) => createElement("p.more", createElement("b", `${label} `), ...text);
  return createElement(`button.finding.${finding.severity}`,
    createElement("b", finding.kind), createElement("span.dim", finding.severity, finding.count > 1 && `, ${formatCount(finding.count)} times`),
    createElement("p", finding.message),
    finding.sites.map((site, i) => createElement("p.site", createElement("span.number", `${i + 1}`), site.pipe && createPipeTag(site.pipe), createElement("code", formatLocation(site)))),
    finding.fix && createDetail("Fix", finding.fix.text),
    finding.witness && createDetail("Witness", createElement("code", `--schedule ${finding.witness.schedule}`), ` ${finding.witness.text}`),
    (finding.remarks ?? []).map((remark) => createDetail("Note", remark)),
    finding.accepted && createDetail("Accepted", finding.accepted));
}

/** @param {ViewState} state @param {RowCallback} onSelect */
function showEvent({ launch, event }, onSelect) {
  const { row, kind } = event;
  const chain = launch.isStalled(row) ? launch.getCauseChain(row) : [];
  /** @param {number} cause */
  const getCausePrefix = (cause) => (launch.isSet(cause) ? "needs " : launch.isWork(cause) ? "which follows " : "behind ");
  getElement("event").replaceChildren(createElement("div",
    createElement("h3", createPipeTag(launch.getPipe(row)), ` ${launch.getLabel(row).text} `, createElement("span.dim", `· ${kind}`)),
    createElement("p.dim", `block ${launch.getBlock(row).number}, instruction ${formatCount(launch.getSequenceNumber(row))}`),
    createInstructionDetails(launch, row),
    launch.getCallStack(row).map((location, depth) => createElement("p.dim", depth > 0 ? "called from " : "in ", createElement("code", `${location.function} ${formatLocation(location)}`))),
    chain.map((cause) => createElement(`p.why.${launch.getPipe(cause)}`, getCausePrefix(cause), createInstructionLink(launch, cause, onSelect), ` on ${launch.getPipe(cause)}`,
      launch.getCore(cause) !== launch.getCore(row) && ` of core ${launch.getCore(cause).number}`))));
}

/**
 * @param {Launch} launch
 * @param {PendingInstruction[][]} pending
 * @param {RowCallback} onSelect
 */
function showPipes(launch, pending, onSelect) {
  getElement("pipes").replaceChildren(...pending.map((list, pipe) => {
    const front = list.find((instruction) => instruction.state === "stalled") ?? list[0];
    if (!front) return createElement("div", createPipeTag(PIPES[pipe]), createElement("span.dim", pipe === 0 ? " waits for no signal" : " idle"));
    return createElement("div", createPipeTag(PIPES[pipe]), createElement("span.dim", ` ${front.state} `), createInstructionLink(launch, front.row, onSelect),
      list.length > 1 && createElement("span.dim", ` +${list.length - 1}`));
  }));
}

/**
 * Draws the UB map of `block`. The writes of `rows` are in the upper half of each bar, and their reads in the lower.
 * @param {Launch} launch
 * @param {Block} block
 * @param {number[]} rows
 */
function showUb(launch, block, rows) {
  const accesses = rows.flatMap((row) => launch.getAccesses(row).filter((access) => access.isInUb).map((access) => ({ ...access, pipe: launch.getPipe(row) })));
  /** @param {ByteRange} extent @param {UbBuffer[]} buffers */
  const createMemoryMap = (extent, buffers) => {
    /**
     * @param {string} selector
     * @param {ByteRange} range
     * @param {string} title
     */
    const createRangeElement = (selector, { begin, bytes }, title) => {
      const element = Object.assign(createElement(selector), { title });
      Object.assign(element.style, { left: `${100 * (begin - extent.begin) / extent.bytes}%`, width: `${100 * bytes / extent.bytes}%` });
      return element;
    };
    return createElement("div.map", buffers.map((buffer) => createRangeElement("i.placed", buffer, buffer.name)),
      accesses.map((access) => createRangeElement(`i.touched.${access.verb}.${access.pipe}`, access, `${access.pipe} ${access.verb}`)));
  };
  const used = Math.max(0, ...block.buffers.map((buffer) => buffer.begin + buffer.bytes));
  getElement("ub-use").textContent = `${formatSize(used)} of ${formatSize(launch.ubBytes)}; writes above, reads below`;
  getElement("ub").replaceChildren(createMemoryMap({ begin: 0, bytes: launch.ubBytes }, block.buffers), ...block.buffers.map((buffer) =>
    createElement("div.buffer", Object.assign(createElement("span", buffer.name), { title: formatLocation(launch.places[buffer.place]) }),
      createElement("span.dim", `0x${buffer.begin.toString(16).padStart(5, "0")}`), createElement("span.dim", formatSize(buffer.bytes)), createMemoryMap(buffer, []))));
}

const TOKEN_PATTERN = new RegExp([
  /(?<comment>\/\/.*|\/\*[^]*?\*\/)/,
  /(?<literal>"(?:\\.|[^"\\\n])*"|\b\d[\w.']*)/,
  /(?<keyword>#\s*\w+|\b(?:__\w+__|auto|bool|break|case|class|const|constexpr|continue|do|else|false|float|for|half|if|inline|u?int\d*(?:_t)?|namespace|private|public|return|sizeof|static|struct|switch|template|true|typename|using|void|while)\b)/,
  /(?<call>\b\w+(?=(?:<[\w:, *]*>)?\())/,
].map((part) => part.source).join("|"), "g");

/**
 * Returns one syntax-highlighted element per line of `text`.
 * @param {string} text
 */
function createHighlightedLines(text) {
  const lines = [createElement("div.line")];
  /** @param {string} fragment @param {string} [kind] */
  const appendText = (fragment, kind) => fragment.split(/\r?\n/).forEach((part, i) => {
    if (i > 0) lines.push(createElement("div.line"));
    lines.at(-1).append(kind ? createElement(`span.${kind}`, part) : part);
  });
  let end = 0;
  for (const token of text.matchAll(TOKEN_PATTERN)) {
    appendText(text.slice(end, token.index));
    appendText(token[0], Object.keys(token.groups).find((kind) => token.groups[kind]));
    end = token.index + token[0].length;
  }
  appendText(text.slice(end));
  lines.forEach((line, i) => (line.dataset.line = `${i + 1}`));
  return lines;
}

/** Shows the current source line and the selected finding's lines. Nearby lines share a pane. */
class SourceView {
  /** @param {[string, string][]} sources @param {(location: SourceLocation) => void} onLine */
  constructor(sources, onLine) {
    this.texts = new Map(sources);
    this.onLine = onLine;
    /** @type {SourcePane[]} */
    this.panes = [];
  }

  /** @param {string} file @param {Launch} launch */
  createPane(file, launch) {
    const lines = createHighlightedLines(this.texts.get(file) ?? "// This file could not be read.");
    for (const label of launch?.labels ?? []) {
      const location = launch.places[launch.calls[label.call].place];
      const line = location.file === file && lines[location.line - 1];
      if (!line) continue;
      if (label.kind === WORK && (label.pipe > 0 || !line.matches(".V, .MTE2, .MTE3"))) line.className = `line ${PIPES[label.pipe]}`;
      setClickHandler(line, () => this.onLine(location)).classList.add("issues");
    }
    const body = createElement("div.lines", lines);
    return { file, launch, lines, body, element: createElement("div.source", createElement("div.bar", createElement("code", file)), body) };
  }

  /**
   * @param {Launch} launch
   * @param {SourceLocation} current
   * @param {FindingSite[]} sites
   */
  showSource(launch, current, sites) {
    const maxLineDistance = (getElement("sources").clientHeight - 150) / 19;
    const MAX_PANE_COUNT = 3;
    /** @type {SourceLocation[][]} */
    const groups = [];
    for (const location of [...sites, current].filter((site) => site?.file)) {
      const group = groups.find(([first]) => first.file === location.file && Math.abs(first.line - location.line) <= maxLineDistance);
      if (group) group.push(location);
      else groups.push([location]);
    }
    this.panes = groups.slice(0, MAX_PANE_COUNT).map(([{ file }], i) => {
      const old = this.panes[i];
      return old?.file === file && old.launch === launch ? old : this.createPane(file, launch);
    });
    const parent = getElement("sources");
    if (parent.children.length !== this.panes.length || this.panes.some((pane) => !pane.element.isConnected))
      parent.replaceChildren(...this.panes.map((pane) => pane.element));

    this.panes.forEach(({ lines, body }, i) => {
      for (const note of body.querySelectorAll(".note")) note.remove();
      for (const line of body.querySelectorAll(".current, .at-fault")) line.classList.remove("current", "at-fault");
      const marked = groups[i].filter((location) => lines[location.line - 1]);
      for (const location of [...marked].reverse()) {
        const line = lines[location.line - 1];
        line.classList.add(location === current ? "current" : "at-fault");
        if (location.note) line.after(createElement("div.note", createElement("span.number", `${sites.indexOf(location) + 1}`), location.note));
      }
      const tops = marked.map((location) => lines[location.line - 1].offsetTop);
      const [top, bottom] = [Math.min(...tops), Math.max(...tops) + 50];
      if (top < body.scrollTop + 20 || bottom > body.scrollTop + body.clientHeight) body.scrollTop = (top + bottom - body.clientHeight) / 2;
    });
  }
}
