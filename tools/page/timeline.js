// The canvas: an overview of the whole run, a ruler, and a lane for each pipe of the cores that are shown.

const GUTTER_WIDTH = 104;
const OVERVIEW = { top: 8, height: 24 };
const RULER_BOTTOM = 58;
const CORE_TITLE_HEIGHT = 20;

/**
 * Returns whether `lane` draws stalls on a separate level, because a DMA pipe can stall while copies are in flight.
 * @param {Lane} lane
 */
const hasSeparateStallLevel = (lane) => lane.pipe.startsWith("MTE") && lane.stalls.length > 0 && lane.levels[0].length > 0;

class Timeline {
  /**
   * `state` contains the selected launch, cores and event, and the rows of the selected finding.
   * @param {HTMLCanvasElement} canvas
   * @param {ViewState} state
   * @param {{onSelect: RowCallback, onHover: (row?: number, mouse?: MouseEvent) => void}} callbacks
   */
  constructor(canvas, state, { onSelect, onHover }) {
    this.canvas = canvas;
    this.state = state;
    this.context = canvas.getContext("2d");
    /** @type {Box[]} */
    this.boxes = [];
    this.from = 0;
    this.span = 1;
    /** @type {{x: number, from: number, isInOverview: boolean, moved?: boolean}} */
    let drag = null;
    canvas.addEventListener("pointerdown", (mouse) => {
      drag = { x: mouse.offsetX, from: this.from, isInOverview: mouse.offsetY < OVERVIEW.top + OVERVIEW.height };
      canvas.setPointerCapture(mouse.pointerId);
      if (drag.isInOverview) this.centerOnOverview(mouse.offsetX);
    });
    canvas.addEventListener("pointermove", (mouse) => {
      if (drag?.isInOverview) this.centerOnOverview(mouse.offsetX);
      else if (drag && (drag.moved ||= Math.abs(mouse.offsetX - drag.x) > 3))
        this.setViewport(drag.from - (mouse.offsetX - drag.x) * this.span / this.width, this.span);
      const row = drag ? undefined : this.findRowAt(mouse);
      canvas.style.cursor = row === undefined ? "grab" : "pointer";
      onHover(row, mouse);
    });
    canvas.addEventListener("pointerup", (mouse) => {
      if (!drag?.moved && this.findRowAt(mouse) !== undefined) onSelect(this.findRowAt(mouse));
      drag = null;
    });
    canvas.addEventListener("pointerleave", () => onHover());
    canvas.addEventListener("wheel", (wheel) => {
      wheel.preventDefault();
      if (Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) this.setViewport(this.from + wheel.deltaX * this.span / this.width, this.span);
      else this.zoomByFactor(1.002 ** wheel.deltaY,
        this.from + (wheel.offsetX - GUTTER_WIDTH) * this.span / this.width);
    }, { passive: false });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.drawTimeline());
  }

  /** The cycle range of the shown cores, with extra padding at the end if a pipe is deadlocked. */
  get fullRange() {
    const from = Math.min(...this.state.cores.map((core) => core.begin));
    const span = Math.max(...this.state.cores.map((core) => core.end)) - from + 1;
    const isDeadlocked = this.state.cores.some((core) => core.lanes.some((lane) => lane.isDeadlocked));
    return { from, span: span + (isDeadlocked ? Math.min(span / 2, 1000) + 10 : span / 100) };
  }

  /** @param {number} cycle */
  convertCycleToX(cycle) { return GUTTER_WIDTH + Math.max(-20, Math.min((cycle - this.from) * this.width / this.span, this.width + 20)); }
  /** @param {MouseEvent} mouse */
  findRowAt({ offsetX: x, offsetY: y }) {
    return this.boxes.findLast((box) => x >= Math.max(GUTTER_WIDTH, box.left - 2) && x <= box.right + 2 && y >= box.top && y <= box.bottom)?.row;
  }

  /** @param {number} from @param {number} span */
  setViewport(from, span) {
    const fullRange = this.fullRange;
    this.span = Math.min(Math.max(span, 16), fullRange.span);
    this.from = Math.max(fullRange.from, Math.min(from, fullRange.from + fullRange.span - this.span));
    this.drawTimeline();
  }
  zoomToFit() { this.setViewport(0, Infinity); }
  /** @param {number} factor @param {number} cycle */
  zoomByFactor(factor, cycle) {
    const span = Math.max(this.span * factor, 16);
    this.setViewport(cycle - (cycle - this.from) * span / this.span, span);
  }
  /** @param {number} cycle */
  scrollToCycle(cycle) { this.setViewport(cycle < this.from || cycle > this.from + this.span ? cycle - this.span / 2 : this.from, this.span); }
  /**
   * Sets the viewport to the cycles of `rows`, with a margin on both sides.
   * @param {number[]} rows
   */
  zoomToRows(rows) {
    const launch = this.state.launch;
    const begin = Math.min(...rows.map((row) => launch.getStartCycle(row)));
    const length = Math.max(Math.max(...rows.map((row) => launch.getFinishCycle(row))) - begin, 100);
    if (length === Infinity) this.setViewport(begin - 3000, this.fullRange.from + this.fullRange.span - begin + 3000);
    else this.setViewport(begin - 1.5 * length, 4 * length);
  }
  /** @param {number} x */
  centerOnOverview(x) {
    const fullRange = this.fullRange;
    this.setViewport(fullRange.from + (x - GUTTER_WIDTH) * fullRange.span / this.width - this.span / 2, this.span);
  }

  drawTimeline() {
    const { canvas, context, state } = this;
    /** @param {Lane} lane */
    const getLaneHeight = (lane) => (state.cores.length > 1 ? 32 : Math.max(42, 10 + 14 * (lane.levels.length + Number(hasSeparateStallLevel(lane)))));
    const title = state.cores.length > 1 ? CORE_TITLE_HEIGHT : 0;
    this.height = state.cores.flatMap((core) => [title, ...core.lanes.map(getLaneHeight)]).reduce((a, b) => a + b, RULER_BOTTOM);
    // The width is cached, because reading `clientWidth` for each slice is too slow.
    this.width = canvas.clientWidth - GUTTER_WIDTH - 12;
    canvas.style.height = `${this.height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    const colors = new Map();
    /** @type {(name: string) => string} */
    this.getColor = (name) => colors.get(name) ?? colors.set(name, style.getPropertyValue(`--${name}`)).get(name);
    this.hatches = Object.fromEntries([...PIPES, "error"].map((name) => [name, this.createHatchPattern(name)]));
    this.boxes = [];
    /** @type {Map<Lane, {top: number, height: number}>} */
    this.lanes = new Map();

    let top = RULER_BOTTOM;
    for (const core of state.cores) {
      if (title) this.drawText(`core ${core.number}`, 12, (top += title) - title / 2, "text", { bold: true });
      for (const lane of core.lanes) {
        const laneHeight = getLaneHeight(lane);
        this.lanes.set(lane, { top, height: laneHeight });
        this.fillRectangle("rule", 0, top, canvas.clientWidth, 1);
        this.drawText(lane.pipe, 12, top + laneHeight / 2, lane.pipe, { bold: true });
        this.drawText(`${Math.round(100 * lane.busy / Math.max(core.end - core.begin, 1))}%`, GUTTER_WIDTH - 10, top + laneHeight / 2, "dim", { align: "right" });
        top += laneHeight;
      }
    }
    this.drawOverview();
    context.save();
    context.beginPath();
    context.rect(GUTTER_WIDTH, 0, this.width + 12, this.height);
    context.clip();
    this.drawRuler();
    for (const [lane, { top, height }] of this.lanes) this.drawLane(lane, top + 5, height - 10);
    this.drawArrows();
    this.drawHighlights();
    context.restore();
  }

  /**
   * @param {string | CanvasPattern} color
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {number} alpha
   * @param {number} radius
   */
  fillRectangle(color, x, y, width, height, alpha = 1, radius = 0) {
    const context = this.context;
    context.globalAlpha = alpha;
    context.fillStyle = typeof color === "string" ? this.getColor(color) : color;
    if (radius > 0 && width > 2 * radius) {
      context.beginPath();
      context.roundRect(x, y, width, height, radius);
      context.fill();
    } else {
      context.fillRect(x, y, width, height);
    }
    context.globalAlpha = 1;
  }

  /**
   * Draws the first of `texts` that is no wider than `options.maxWidth`.
   * @param {string | string[]} texts
   * @param {number} x
   * @param {number} y
   * @param {string} color
   * @param {{bold?: boolean, align?: CanvasTextAlign, maxWidth?: number}} options
   */
  drawText(texts, x, y, color, { bold = false, align = "left", maxWidth = Infinity } = {}) {
    const context = this.context;
    context.font = `${bold ? 600 : 400} 11px system-ui, "Segoe UI", sans-serif`;
    context.textAlign = align;
    context.fillStyle = this.getColor(color) || color;
    context.fillText([texts].flat().find((text) => context.measureText(text).width <= maxWidth) ?? "", x, y + 0.5);
  }

  /** @param {string} color */
  createHatchPattern(color) {
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
    const context = Object.assign(tile.getContext("2d"), { strokeStyle: this.getColor(color) });
    context.stroke(new Path2D("M-1 7L7 -1M-1 1L1 -1M5 7L7 5"));
    return this.context.createPattern(tile, "repeat");
  }

  /**
   * Calls `paint(item, left, right, alpha)` for each visible item.
   * Items narrower than a pixel are merged, and `alpha` is then derived from their coverage of that pixel.
   * @template T
   * @param {T[]} items
   * @param {(item: T) => number} begin
   * @param {(item: T) => number} end
   * @param {(item: T, left: number, right: number, alpha: number) => void} paint
   * @param {(cycle: number) => number} x
   */
  paintIntervals(items, begin, end, paint, x = (cycle) => this.convertCycleToX(cycle)) {
    /** @type {{item: T, left: number, covered: number, count: number}} */
    let pixel = null;
    const flushPixel = () => pixel && paint(pixel.item, pixel.left, pixel.left + 1, pixel.count > 1 ? Math.min(1, 0.12 + pixel.covered) : 1);
    for (const item of items) {
      const left = x(begin(item));
      if (left > GUTTER_WIDTH + this.width) break;
      const right = x(end(item));
      if (right < GUTTER_WIDTH) continue;
      if (right - left >= 1) {
        paint(item, left, right, 1);
        continue;
      }
      if (pixel?.left !== Math.floor(left)) {
        flushPixel();
        pixel = { item, left: Math.floor(left), covered: 0, count: 0 };
      }
      pixel.covered += right - left;
      ++pixel.count;
    }
    flushPixel();
  }

  drawOverview() {
    const { launch, cores } = this.state;
    const fullRange = this.fullRange;
    /** @param {number} cycle */
    const x = (cycle) => GUTTER_WIDTH + (cycle - fullRange.from) * this.width / fullRange.span;
    const { top, height } = OVERVIEW;
    this.drawText(`core ${cores[0].number}`, 12, top + height / 2, "text", { bold: true });
    this.fillRectangle("surface", GUTTER_WIDTH, top, this.width, height);
    cores[0].lanes.forEach((lane, i) => {
      /** @type {(item: unknown, left: number, right: number, alpha: number) => void} */
      const paint = (_, left, right, alpha) => this.fillRectangle(lane.pipe, left, top + 2.5 + 5 * i, right - left, 4, alpha);
      this.paintIntervals(lane.code ?? [], (run) => run[0], (run) => run[1], paint, x);
      for (const level of lane.levels) this.paintIntervals(level, (row) => launch.getStartCycle(row), (row) => launch.getFinishCycle(row), paint, x);
    });
    const left = x(this.from);
    const right = Math.max(x(this.from + this.span), left + 2);
    this.fillRectangle("card", GUTTER_WIDTH, top, left - GUTTER_WIDTH, height, 0.6);
    this.fillRectangle("card", right, top, GUTTER_WIDTH + this.width - right, height, 0.6);
    this.context.strokeStyle = this.getColor("focus");
    this.context.strokeRect(left, top - 0.5, right - left, height + 1);
    this.drawText("cycle", 12, RULER_BOTTOM - 11, "dim");
  }

  drawRuler() {
    const minStep = this.span * 90 / this.width;
    const unit = 10 ** Math.floor(Math.log10(minStep));
    const step = Math.max(1, unit * [1, 2, 5, 10].find((factor) => unit * factor >= minStep));
    for (let cycle = Math.ceil(this.from / step) * step; cycle <= this.from + this.span; cycle += step) {
      this.fillRectangle("rule", Math.round(this.convertCycleToX(cycle)), RULER_BOTTOM - 17, 1, this.height, 0.7);
      this.drawText(formatCount(cycle), this.convertCycleToX(cycle) + 5, RULER_BOTTOM - 11, "dim");
    }
  }

  /**
   * @param {Lane} lane
   * @param {number} top
   * @param {number} height
   */
  drawLane(lane, top, height) {
    const launch = this.state.launch;
    /** @param {number} row */
    const start = (row) => launch.getStartCycle(row);
    /** @param {number} row */
    const finish = (row) => launch.getFinishCycle(row);
    /**
     * @param {string | string[]} texts
     * @param {number} left
     * @param {number} right
     * @param {number} y
     * @param {string} color
     */
    const drawCaption = (texts, left, right, y, color) => {
      const x = Math.max(left, GUTTER_WIDTH) + (right - left > 36 ? 6 : 1.5);
      if (right - x > 14) this.drawText(texts, x, y, color, { maxWidth: Math.min(right, GUTTER_WIDTH + this.width) - x - 1 });
    };
    this.paintIntervals(lane.code ?? [], (run) => run[0], (run) => run[1], (_, left, right, alpha) => {
      this.fillRectangle("S", left, top, right - left, height, 0.35 * alpha, 3);
      drawCaption("scalar code", left, right, top + height / 2, "text");
    });
    this.paintIntervals(lane.queueFullRows ?? [], (row) => launch.getIssueCycle(row) - launch.getQueueFullCycles(row), (row) => launch.getIssueCycle(row), (row, left, right) => {
      this.fillRectangle(this.hatches[launch.getPipe(row)], left, top, right - left, height, 0.36);
      drawCaption(`queue of ${launch.getPipe(row)} is full`, left, right, top + height / 2, "text");
    });
    const hasStallLevel = hasSeparateStallLevel(lane);
    const stallHeight = hasStallLevel ? height / (lane.levels.length + 1) : height;
    const stallTop = top + height - stallHeight;
    this.paintIntervals(lane.stalls, start, finish, (row, left, right) => {
      const cause = launch.getCause(row) >= 0 ? launch.getPipe(launch.getCause(row)) : "S";
      const color = launch.isFinished(row) ? cause : "error";
      this.fillRectangle(this.hatches[color], left, stallTop, Math.max(right - left - 1, 1), stallHeight, 0.36);
      const texts = [`${describeStall(launch, row)} · ${launch.getLabel(row).text}`, describeStall(launch, row)];
      if (stallHeight > 11) drawCaption(texts, left, right, stallTop + stallHeight / 2, "text");
      this.boxes.push({ row, left, right, top: stallTop, bottom: top + height });
    });
    const pitch = (hasStallLevel ? height - stallHeight : height + 1) / lane.levels.length;
    lane.levels.forEach((level, depth) => this.paintIntervals(level, start, finish, (row, left, right, alpha) => {
      const y = top + depth * pitch;
      this.fillRectangle(lane.pipe, left, y, right - left > 3 ? right - left - 1 : right - left, pitch - 1, alpha, 3);
      const name = launch.getLabel(row).text;
      if (pitch > 11) drawCaption([`${name} :${launch.getLocation(row).line}`, name], left, right, y + pitch / 2 - 0.5, "white");
      this.boxes.push({ row, left, right, top: y, bottom: y + pitch - 1 });
    }));
  }

  /**
   * Returns the top and height of the lane of `row`, or undefined if its core is not shown.
   * @param {number} row
   */
  getLaneBounds(row) {
    const launch = this.state.launch;
    return this.lanes.get(launch.getCore(row).lanes[launch.getLabel(row).pipe]);
  }

  /** @param {number} row */
  getBox(row) {
    const launch = this.state.launch;
    const lane = this.getLaneBounds(row);
    if (!lane) return undefined;
    const right = this.convertCycleToX(launch.isFinished(row) || launch.isWait(row) ? launch.getFinishCycle(row) : launch.getStartCycle(row));
    return this.boxes.find((box) => box.row === row) ??
      { left: launch.isSet(row) ? right : this.convertCycleToX(launch.getStartCycle(row)), right, top: lane.top + 5, bottom: lane.top + lane.height - 5 };
  }

  /**
   * Draws an arrow to the row `wait` from the set instruction that unblocks it.
   * @param {number} wait
   * @param {string} color
   * @param {number} alpha
   */
  drawArrow(wait, color, alpha) {
    const { context, state: { launch } } = this;
    const set = launch.getCause(wait);
    if (set < 0 || !launch.isSet(set) || !launch.isFinished(wait) || !this.getLaneBounds(set)) return;
    const [from, to] = [this.getLaneBounds(set), this.getLaneBounds(wait)];
    const down = to.top > from.top ? 1 : -1;
    const [x0, y0] = [this.convertCycleToX(launch.getFinishCycle(set)), from.top + from.height - 5];
    const [x1, y1] = [this.convertCycleToX(launch.getFinishCycle(wait)), to.top + (down > 0 ? 6 : to.height - 5)];
    Object.assign(context, { strokeStyle: this.getColor(color), fillStyle: this.getColor(color), globalAlpha: alpha });
    context.stroke(new Path2D(`M${x0} ${y0}C${x0} ${y0 + 14 * down} ${x1} ${y1 - 18 * down} ${x1} ${y1 - 4 * down}`));
    context.fill(new Path2D(`M${x1} ${y1}l-3.5 ${-6 * down}h7z`));
    context.globalAlpha = 1;
  }

  /** Draws the visible set instructions and their arrows, unless they are so many that they would hide the work. */
  drawArrows() {
    const MAX_SET_COUNT = 120;
    const { context, state: { launch } } = this;
    /** @param {number} row */
    const isInViewport = (row) => launch.getFinishCycle(row) >= this.from && launch.getFinishCycle(row) <= this.from + this.span;
    const sets = [...this.lanes.keys()].flatMap((lane) => lane.sets.filter(isInViewport));
    if (sets.length > MAX_SET_COUNT) return;
    for (const lane of this.lanes.keys()) {
      for (const row of lane.stalls.filter(isInViewport)) this.drawArrow(row, "text", 0.45);
    }
    for (const row of sets) {
      const lane = this.getLaneBounds(row);
      const [x, y] = [this.convertCycleToX(launch.getFinishCycle(row)), lane.top + lane.height - 5];
      const diamond = new Path2D(`M${x} ${y - 5}l5 5l-5 5l-5 -5z`);
      Object.assign(context, { fillStyle: this.getColor(launch.getPipe(row)), strokeStyle: this.getColor("card") });
      context.fill(diamond);
      context.stroke(diamond);
      this.boxes.push({ row, left: x - 4, right: x + 4, top: y - 5, bottom: y + 5 });
    }
  }

  drawHighlights() {
    const { context, state } = this;
    /** @param {Box} box @param {string} color */
    const drawOutline = (box, color) => {
      Object.assign(context, { strokeStyle: this.getColor(color), lineWidth: 2 });
      context.beginPath();
      context.roundRect(box.left - 2, box.top - 2, box.right - box.left + 3, box.bottom - box.top + 4, 4);
      context.stroke();
    };
    if (state.event) {
      const x = this.convertCycleToX(state.event.cycle);
      this.fillRectangle("focus", x - 0.5, RULER_BOTTOM - 4, 1.5, this.height);
      context.fill(new Path2D(`M${x} ${RULER_BOTTOM + 1}l-5 -6h10z`));
      if (!state.findingRows.includes(state.event.row)) drawOutline(this.getBox(state.event.row), "focus");
      this.drawArrow(state.event.row, "focus", 1);
    }
    const boxes = state.findingRows.map((row) => (row < 0 ? undefined : this.getBox(row)));
    const badges = boxes.map((box) => box && [(Math.max(box.left, GUTTER_WIDTH - 10) + Math.min(box.right, GUTTER_WIDTH + this.width + 20)) / 2, box.top - 6]);
    if (badges[0] && badges[1]) {
      Object.assign(context, { strokeStyle: this.getColor("error"), lineWidth: 1.5 });
      context.setLineDash([4, 3]);
      context.stroke(new Path2D(`M${badges[0]}L${badges[1]}`));
      context.setLineDash([]);
    }
    boxes.forEach((box, i) => {
      if (!box) return;
      drawOutline(box, "error");
      this.fillRectangle("error", badges[i][0] - 8, badges[i][1] - 8, 16, 16, 1, 7.9);
      this.drawText(`${i + 1}`, badges[i][0], badges[i][1], "white", { bold: true, align: "center" });
    });
  }
}
