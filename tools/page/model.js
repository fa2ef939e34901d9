// The model of the recording that page.cpp writes. An instruction is identified by its row index in its launch.

const PIPES = ["S", "V", "MTE2", "MTE3"];
const [WORK, SIGNAL, ARRIVE, WAIT] = [0, 1, 2, 3];
const ROW_LENGTH = 8;
const ACCESS_LENGTH = 4;
const MAX_ACCESS_COUNT = 8;

/**
 * Returns the number of leading indices below `length` for which `predicate` is true, using binary search.
 * @param {number} length
 * @param {(index: number) => boolean} predicate
 */
function findPartitionPoint(length, predicate) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (predicate(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Launch {
  /** @param {LaunchData} json */
  constructor(json) {
    Object.assign(this, json);
    /** @type {Map<number, Core>} */
    this.cores = new Map();
    this.firstAccessIndex = new Uint32Array(this.rows.length / ROW_LENGTH + 1);
    let row = 0;
    for (const block of this.blocks) {
      if (!this.cores.has(block.core)) this.cores.set(block.core, new Core(this, block.core));
      const core = this.cores.get(block.core);
      for (; row < block.end; ++row) {
        core.rows.push(row);
        core.begin = Math.min(core.begin, this.getIssueCycle(row));
        core.end = Math.max(core.end, this.isFinished(row) ? this.getFinishCycle(row) : this.getStartCycle(row));
        this.firstAccessIndex[row + 1] = this.firstAccessIndex[row] + Math.min(this.getAccessCount(row), MAX_ACCESS_COUNT);
      }
    }
  }

  /** @param {number} row */
  getSequenceNumber(row) { return this.rows[row * ROW_LENGTH]; }
  /** @param {number} row */
  getLabel(row) { return this.labels[this.rows[row * ROW_LENGTH + 1]]; }
  /** @param {number} row */
  getIssueCycle(row) { return this.rows[row * ROW_LENGTH + 2]; }
  /** @param {number} row */
  getStartCycle(row) { return this.getIssueCycle(row) + this.rows[row * ROW_LENGTH + 3]; }
  /** @param {number} row */
  isFinished(row) { return this.rows[row * ROW_LENGTH + 4] >= 0; }
  /** @param {number} row */
  getFinishCycle(row) { return this.isFinished(row) ? this.getStartCycle(row) + this.rows[row * ROW_LENGTH + 4] : Infinity; }
  /**
   * Returns the row of the instruction that `row` waited for longest, or -1.
   * @param {number} row
   */
  getCause(row) { return this.rows[row * ROW_LENGTH + 5]; }
  /** @param {number} row */
  getAccessCount(row) { return this.rows[row * ROW_LENGTH + 6]; }
  /**
   * Returns how many cycles the scalar pipe was blocked on a full instruction queue before it issued `row`.
   * @param {number} row
   */
  getQueueFullCycles(row) { return this.rows[row * ROW_LENGTH + 7]; }

  /** @param {number} row */
  getPipe(row) { return PIPES[this.getLabel(row).pipe]; }
  /** @param {number} row */
  isWork(row) { return this.getLabel(row).kind === WORK; }
  /** @param {number} row */
  isWait(row) { return this.getLabel(row).kind >= WAIT; }
  /** @param {number} row */
  isSet(row) { return !this.isWork(row) && !this.isWait(row); }
  /** @param {number} row */
  isStalled(row) { return this.isWait(row) && this.getFinishCycle(row) > this.getStartCycle(row); }
  /** @param {number} row */
  getBlock(row) { return this.blocks[findPartitionPoint(this.blocks.length, (i) => this.blocks[i].end <= row)]; }
  /** @param {number} row */
  getCore(row) { return this.cores.get(this.getBlock(row).core); }
  /** @param {number} row */
  getLocation(row) { return this.places[this.calls[this.getLabel(row).call].place]; }

  /**
   * Returns the call stack of `row`, innermost frame first.
   * @param {number} row
   */
  getCallStack(row) {
    const locations = [];
    for (let call = this.getLabel(row).call; call >= 0; call = this.calls[call].caller)
      locations.push(this.places[this.calls[call].place]);
    return locations.filter((location) => location.file);
  }

  /**
   * Returns the memory accesses of `row`. `begin` is a byte offset into UB if `isInUb`, and into a GM tensor otherwise.
   * @param {number} row
   */
  getAccesses(row) {
    const list = [];
    for (let i = this.firstAccessIndex[row]; i < this.firstAccessIndex[row + 1]; ++i) {
      const [mode, memory, begin, bytes] = this.touches.slice(i * ACCESS_LENGTH, (i + 1) * ACCESS_LENGTH);
      const isInUb = mode < 2;
      const buffer = isInUb ? this.getBlock(row).buffers[memory] : undefined;
      const name = isInUb ? buffer?.name ?? "UB" : this.tensors[memory];
      list.push({ verb: mode % 2 ? "writes" : "reads", isInUb, buffer, name, begin, bytes });
    }
    return list;
  }

  /**
   * Returns the dependency chain from the stalled `row` back to the work instruction that blocked it, up to 8 rows.
   * @param {number} row
   */
  getCauseChain(row) {
    /** @type {number[]} */
    const chain = [];
    for (let next = this.getCause(row); next >= 0 && next !== row && !chain.includes(next); next = this.getCause(next)) {
      chain.push(next);
      if (this.isWork(next) || chain.length === 8) break;
    }
    return chain;
  }
}

class Core {
  /** @type {Lane[]} */
  #lanes;
  /** @type {PipeEvent[]} */
  #events;
  /** @type {number[]} */
  rows = [];
  begin = Infinity;
  end = 0;

  /** @param {Launch} launch @param {number} number */
  constructor(launch, number) {
    this.launch = launch;
    this.number = number;
  }

  /** One lane per pipe, with its rows grouped by how they are drawn. Overlapping copies get different levels. */
  get lanes() {
    if (this.#lanes) return this.#lanes;
    const MAX_LEVEL_COUNT = 4;
    const launch = this.launch;
    this.#lanes = PIPES.map((pipe) => /** @type {Lane} */ ({ pipe, levels: [[]], stalls: [], sets: [], busy: 0, busyUntil: 0 }));
    for (const row of this.rows) {
      const lane = this.#lanes[launch.getLabel(row).pipe];
      if (lane.isDeadlocked) continue;
      if (launch.isWait(row)) {
        if (launch.isStalled(row)) lane.stalls.push(row);
        lane.isDeadlocked = !launch.isFinished(row);
      } else if (launch.isFinished(row) && launch.isSet(row)) {
        lane.sets.push(row);
      } else if (launch.isFinished(row)) {
        const ends = lane.levels.map((level) => (level.length > 0 ? launch.getFinishCycle(level.at(-1)) : 0));
        let level = lane.pipe.startsWith("MTE") ? ends.findIndex((end) => end <= launch.getStartCycle(row)) : 0;
        if (level < 0) level = ends.length < MAX_LEVEL_COUNT ? ends.length : ends.indexOf(Math.min(...ends));
        (lane.levels[level] ??= []).push(row);
        lane.busy += Math.max(0, launch.getFinishCycle(row) - Math.max(launch.getStartCycle(row), lane.busyUntil));
        lane.busyUntil = Math.max(lane.busyUntil, launch.getFinishCycle(row));
      }
    }
    // Scalar code is not recorded, so it is assumed to run whenever the scalar pipe is not stalled.
    const scalar = this.#lanes[0];
    const stalls = new Set(scalar.stalls);
    let from = this.begin;
    scalar.code = [];
    scalar.queueFullRows = this.rows.filter((row) => launch.getQueueFullCycles(row) > 0);
    for (const row of this.rows) {
      if (launch.getQueueFullCycles(row) === 0 && !stalls.has(row)) continue;
      scalar.code.push([from, launch.getIssueCycle(row) - launch.getQueueFullCycles(row)]);
      from = stalls.has(row) ? launch.getFinishCycle(row) : launch.getIssueCycle(row);
    }
    scalar.code.push([from, launch.getIssueCycle(this.rows.at(-1))]);
    scalar.code = scalar.code.filter(([begin, end]) => end > begin);
    scalar.busy = scalar.code.reduce((sum, [begin, end]) => sum + end - begin, 0);
    return this.#lanes;
  }

  /** The core's events, sorted by cycle and then by program order. */
  get events() {
    if (this.#events) return this.#events;
    const launch = this.launch;
    const events = [];
    const deadlockedPipes = new Set();
    for (const row of this.rows) {
      events.push({ cycle: launch.getIssueCycle(row), row, kind: "issue" });
      if (deadlockedPipes.has(launch.getPipe(row))) continue;
      if (launch.isStalled(row)) events.push({ cycle: launch.getStartCycle(row), row, kind: "stall" });
      if (!launch.isFinished(row)) {
        if (launch.isWait(row)) deadlockedPipes.add(launch.getPipe(row));
        continue;
      }
      if (launch.isWork(row)) events.push({ cycle: launch.getStartCycle(row), row, kind: "start" });
      events.push({ cycle: launch.getFinishCycle(row), row, kind: launch.isWork(row) ? "finish" : launch.isSet(row) ? "set" : "wait" });
    }
    return (this.#events = events.sort((a, b) => a.cycle - b.cycle));
  }

  /**
   * Returns the index of the first event of `row` on its pipe, or of its issue event if there is no other.
   * @param {number} row
   */
  findEventIndex(row) {
    const found = this.events.findIndex((event) => event.row === row && event.kind !== "issue");
    return found >= 0 ? found : this.events.findIndex((event) => event.row === row);
  }

  /**
   * Returns, for each pipe, the instructions that are issued but not finished after the event at `index`.
   * @param {number} index
   */
  getPendingInstructions(index) {
    const launch = this.launch;
    const now = this.events[index].cycle;
    const nextEventKinds = new Map();
    for (let i = index + 1; this.events[i]?.cycle === now; ++i) {
      const { row, kind } = this.events[i];
      if (!nextEventKinds.has(row)) nextEventKinds.set(row, kind);
    }
    const pipes = PIPES.map(() => /** @type {PendingInstruction[]} */ ([]));
    for (const row of this.rows) {
      if (launch.getIssueCycle(row) > now || launch.getFinishCycle(row) < now) continue;
      const next = nextEventKinds.get(row);
      if (next === "issue" || (launch.getFinishCycle(row) === now && !next)) continue;
      const list = pipes[launch.getLabel(row).pipe];
      const started = launch.getStartCycle(row) <= now && !launch.isSet(row) && next !== "start" && next !== "stall" &&
        !list.some((instruction) => instruction.state === "stalled");
      list.push({ row, state: !started ? "queued" : launch.isWork(row) ? "running" : "stalled" });
    }
    return pipes;
  }
}
