// The view state, and the navigation functions and input handlers that change it.

/** @type {PageData} */
const data = JSON.parse(getElement("data").textContent);
const report = data.report;
/** @type {Launch[]} */
const launches = [];
const launchSelector = /** @type {HTMLSelectElement} */ (getElement("launches"));
/**
 * `cores[0]` is the core that the user steps through, and `index` is the index of `event` in its events.
 * @type {ViewState}
 */
const state = { launch: null, cores: [], index: 0, event: null, finding: -1, findingRows: [] };

const sourceView = new SourceView(data.sources, goToLine);
const timeline = new Timeline(/** @type {HTMLCanvasElement} */ (getElement("timeline")), state, { onSelect: goToRow, onHover: (row, mouse) => showTooltip(state.launch, row, mouse) });

function showHeader() {
  const launch = state.launch;
  const summary = report.launches[launch?.number];
  getElement("kernel").textContent = launch?.kernel ?? "no launch";
  document.title = `${getElement("kernel").textContent} · davsim`;
  getElement("summary").textContent = !summary ? report.soc :
    `${report.soc} · ${formatPlural(summary.blocks, "block")} · ${formatPlural(summary.cycles, "cycle")} · ${summary.time_us.toFixed(2)} µs` +
    (report.calibrated === false ? " · cycles are uncalibrated" : "");
}

function showCores() {
  const cores = [...state.launch.cores.values()].sort((a, b) => a.number - b.number);
  const longest = Math.max(1, ...cores.map((core) => core.end));
  const faulty = new Set(state.launch.siteRows.flat().filter((row) => row >= 0).map((row) => state.launch.getCore(row)));
  getElement("cores").replaceChildren(...cores.map((core) => {
    const bar = createElement(faulty.has(core) ? "i.error" : "i");
    bar.style.width = `${100 * core.end / longest}%`;
    const button = createElement(state.cores.includes(core) ? "button.chosen" : "button", `${core.number}`, bar);
    return Object.assign(button, { title: `ends at cycle ${formatCount(core.end)}`, onclick: () => goToCore(core) });
  }));
}

/** @param {number} index */
function setFinding(index) {
  state.finding = index;
  state.findingRows = state.launch?.siteRows[index] ?? [];
  [...getElement("findings").children].forEach((card, i) => card.classList.toggle("chosen", i === index));
}

/** @param {Core[]} cores */
function setCores(cores) {
  Object.assign(state, { cores, event: null });
  showCores();
}

/** @param {number} index */
function goToEvent(index) {
  const { launch, cores: [core] } = state;
  state.index = Math.max(0, Math.min(index, core.events.length - 1));
  const { row, cycle } = (state.event = core.events[state.index]);
  getElement("position").textContent = `cycle ${formatCount(cycle)} · event ${formatCount(state.index + 1)} of ${formatCount(core.events.length)}`;
  timeline.scrollToCycle(cycle);
  const pending = core.getPendingInstructions(state.index);
  const running = pending.flat().filter((instruction) => instruction.state === "running").map((instruction) => instruction.row);
  const isFindingRow = state.findingRows.includes(row);
  showEvent(state, goToRow);
  showPipes(launch, pending, goToRow);
  showUb(launch, launch.getBlock(row), isFindingRow ? state.findingRows.filter((siteRow) => siteRow >= 0 && launch.getBlock(siteRow) === launch.getBlock(row)) : [...new Set([row, ...running])]);
  sourceView.showSource(launch, isFindingRow ? null : launch.getLocation(row),
    report.findings[state.finding]?.sites ?? []);
}

/** @param {number} row */
function goToRow(row) {
  const core = state.launch.getCore(row);
  setCores(state.cores.includes(core) ? [core, ...state.cores.filter((other) => other !== core)] : [core]);
  goToEvent(core.findEventIndex(row));
}

/** @param {Core} core */
function goToCore(core) {
  const cycle = state.event.cycle;
  setFinding(-1);
  setCores([core]);
  goToEvent(findPartitionPoint(core.events.length, (i) => core.events[i].cycle < cycle));
}

/**
 * Selects the current core's next instruction from the source line `location`, wrapping around to the first one.
 * @param {SourceLocation} location
 */
function goToLine({ file, line }) {
  const { launch, cores: [core] } = state;
  const rows = core.rows.filter((row) => launch.getLocation(row).line === line && launch.getLocation(row).file === file);
  if (rows.length > 0) goToRow(rows.find((row) => row > state.event.row) ?? rows[0]);
}

/**
 * Shows the launch at `index` in `data.launches`, or none if `index` is negative, and selects its slowest core.
 * @param {number} index
 */
function goToLaunch(index) {
  state.launch = index < 0 ? null : (launches[index] ??= new Launch(data.launches[index]));
  launchSelector.selectedIndex = index;
  showHeader();
  setFinding(-1);
  const cores = [...state.launch?.cores.values() ?? []];
  getElement("time").hidden = getElement("inspector").hidden = getElement("cores").parentElement.hidden = cores.length === 0;
  state.event = null;
  if (cores.length === 0) return sourceView.showSource(null, null, []);
  setCores([cores.reduce((slowest, core) => (core.end > slowest.end ? core : slowest))]);
  Object.assign(timeline, { from: 0, span: Infinity });
  goToEvent(0);
}

/** @param {number} index */
function goToFinding(index) {
  const finding = report.findings[index];
  const launch = data.launches.findIndex((launchData) => launchData.number === finding.launch);
  if (launch >= 0 && launches[launch] !== state.launch) goToLaunch(launch);
  setFinding(index);
  const rows = state.findingRows.filter((row) => row >= 0);
  if (rows.length === 0) {
    if (state.event) timeline.drawTimeline();
    return sourceView.showSource(state.launch, null, finding.sites);
  }
  setCores([...new Set(rows.map((row) => state.launch.getCore(row)))].slice(-2));
  timeline.zoomToRows(rows);
  goToRow(rows.at(-1));
}

/** @param {number} direction @param {boolean} [isSamePipeOnly] */
function stepEvent(direction, isSamePipeOnly) {
  const { launch, cores: [{ events }], event } = state;
  let index = state.index + direction;
  while (isSamePipeOnly && events[index] && launch.getPipe(events[index].row) !== launch.getPipe(event.row)) index += direction;
  if (events[index]) goToEvent(index);
}

/** @param {number} direction */
function stepCore(direction) {
  const cores = [...state.launch.cores.values()].sort((a, b) => a.number - b.number);
  goToCore(cores.at((cores.indexOf(state.cores[0]) + direction) % cores.length));
}

const KEY_HANDLERS = new Map(Object.entries(/** @type {Record<string, (key: KeyboardEvent) => void>} */ ({
  ArrowLeft: (key) => stepEvent(-1, key.shiftKey),
  ArrowRight: (key) => stepEvent(1, key.shiftKey),
  ArrowUp: () => stepCore(-1),
  ArrowDown: () => stepCore(1),
  Home: () => goToEvent(0),
  End: () => goToEvent(Infinity),
  Escape: () => goToCore(state.cores[0]),
  f: () => report.findings.length > 0 && goToFinding((state.finding + 1) % report.findings.length),
  c: () => state.launch.getCause(state.event.row) >= 0 && goToRow(state.launch.getCause(state.event.row)),
  "+": () => timeline.zoomByFactor(1 / 2, state.event.cycle),
  "=": () => timeline.zoomByFactor(1 / 2, state.event.cycle),
  "-": () => timeline.zoomByFactor(2, state.event.cycle),
  0: () => timeline.zoomToFit(),
})));

addEventListener("keydown", (key) => {
  if (!state.event || !KEY_HANDLERS.has(key.key) || key.ctrlKey || key.metaKey || key.altKey || key.target === launchSelector) return;
  key.preventDefault();
  KEY_HANDLERS.get(key.key)(key);
});
addEventListener("resize", () => state.event && goToEvent(state.index));
setClickHandler(getElement("back"), () => stepEvent(-1));
setClickHandler(getElement("forward"), () => stepEvent(1));
setClickHandler(getElement("fit"), () => timeline.zoomToFit());

Object.assign(getElement("verdict"), { textContent: report.verdict, className: report.verdict });
launchSelector.append(...data.launches.map((launch) => createElement("option", `launch ${launch.number}: ${launch.kernel}`)));
Object.assign(launchSelector, { hidden: data.launches.length < 2, onchange: () => goToLaunch(launchSelector.selectedIndex) });
getElement("findings").append(...report.findings.map((finding, i) => setClickHandler(createFindingCard(finding), () => goToFinding(i))));
if (report.findings.length === 0) getElement("findings").append(createElement("span.dim", "None."));
const omissions = report.unsupported ? [`not modelled: ${report.unsupported}`, ...data.omissions] : data.omissions;
getElement("omissions").append(...omissions.map((text) => createElement("p", text)));
getElement("omissions").hidden = omissions.length === 0;
goToLaunch(data.launches.length > 0 ? 0 : -1);
