// Types for the JSDoc annotations of the scripts. Only tsc reads this file.

// The JSON that page.cpp writes.

interface SourceLocation { file: string; line: number; function?: string; note?: string }
interface FindingSite extends SourceLocation { pipe?: string }
interface ByteRange { begin: number; bytes: number }
/** `place` is an index into `LaunchData.places`. */
interface UbBuffer extends ByteRange { name: string; place: number }
/** `end` is the row after the block's last instruction. */
interface Block { number: number; core: number; end: number; buffers: UbBuffer[] }

interface Finding {
  kind: string;
  severity: string;
  message: string;
  count: number;
  launch?: number;
  sites: FindingSite[];
  fix?: { text: string };
  witness?: { schedule: string; text: string };
  remarks?: string[];
  accepted?: string;
}

interface LaunchData {
  number: number;
  kernel: string;
  ubBytes: number;
  /** ROW_LENGTH numbers for each instruction. */
  rows: number[];
  /** ACCESS_LENGTH numbers for each memory access. */
  touches: number[];
  blocks: Block[];
  places: SourceLocation[];
  calls: { place: number; caller: number }[];
  tensors: string[];
  labels: { text: string; kind: number; pipe: number; call: number }[];
  /** For each finding, the row of each of its sites, or -1. */
  siteRows: number[][];
}

interface PageData {
  report: {
    soc: string;
    verdict: string;
    calibrated?: boolean;
    unsupported?: string;
    findings: Finding[];
    launches: { blocks: number; cycles: number; time_us: number }[];
  };
  omissions: string[];
  sources: [file: string, text: string][];
  launches: LaunchData[];
}

/** The constructor of Launch copies the fields of its LaunchData. */
interface Launch extends LaunchData {}

// The internal types of the scripts.

interface PipeEvent { cycle: number; row: number; kind: string }
interface PendingInstruction { row: number; state: string }

/** The rows of one pipe, by how they are drawn. Only the scalar pipe has `code` and `queueFullRows`. */
interface Lane {
  pipe: string;
  levels: number[][];
  stalls: number[];
  sets: number[];
  busy: number;
  busyUntil: number;
  isDeadlocked?: boolean;
  code?: [beginCycle: number, endCycle: number][];
  queueFullRows?: number[];
}

interface ViewState { launch: Launch; cores: Core[]; index: number; event: PipeEvent; finding: number; findingRows: number[] }
interface Box { row?: number; left: number; right: number; top: number; bottom: number }
interface SourcePane { file: string; launch: Launch; lines: HTMLElement[]; body: HTMLElement; element: HTMLElement }

type RowCallback = (row: number) => void;
/** `createElement` omits a falsy child. */
type ElementChild = Node | string | false;
