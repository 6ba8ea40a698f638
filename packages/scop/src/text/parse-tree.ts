/** Reads the text of `printScheduleTree`: one node to a line, with its details and children indented below it. */

import { NotationError, parseAffine } from "@hedron/polyhedra";
import type {
  BandMember,
  BufferDimension,
  JamDimension,
  Placement,
  ScheduleTree,
  Spread,
  TileLowering,
} from "../schedule-tree.ts";
import { axisNames, balances } from "../schedule-tree.ts";
import { parseAccess, parseFormula, parseTest, splitOutside } from "./parse-formula.ts";
import { ScopSyntaxError } from "./tokens.ts";

interface Line {
  readonly text: string;
  readonly place: { readonly line: number; readonly column: number };
  readonly below: Line[];
}

/**
 * Only the form is checked. Whether the tree fits a model is for the legality check to say.
 *
 * @throws ScopSyntaxError
 */
export function parseScheduleTree(text: string): ScheduleTree {
  const top: Line = { text: "", place: { line: 1, column: 0 }, below: [] };
  const open = [top];
  for (const [row, raw] of text.split("\n").entries()) {
    if (raw.trim() === "") continue;
    const line = { text: raw.trim(), place: { line: row + 1, column: raw.search(/\S/) + 1 }, below: [] };
    while (open[open.length - 1].place.column >= line.place.column) open.pop();
    open[open.length - 1].below.push(line);
    open.push(line);
  }
  return onlyChild(top, top.below);
}

function fail({ place }: Line, problem: string): never {
  throw new ScopSyntaxError(place, problem);
}

/** Gives a fault in a formula the place of its line. */
function reading<Result>(line: Line, read: (text: string) => Result): Result {
  try {
    return read(line.text);
  } catch (error) {
    if (error instanceof NotationError) fail(line, error.message);
    throw error;
  }
}

function match(line: Line, text: string, pattern: RegExp, expected: string): string[] {
  return pattern.exec(text)?.slice(1) ?? fail(line, `expected ${expected}, but found '${text}'`);
}

function onlyChild(parent: Line, lines: readonly Line[]): ScheduleTree {
  return lines.length === 1 ? nodeAt(lines[0]) : fail(parent, `expected one node below, but found ${lines.length}`);
}

function nodeAt(line: Line): ScheduleTree {
  const { below } = line;
  const [details, last] = [below.slice(0, -1), below.slice(-1)];
  return reading(line, (text): ScheduleTree => {
    if (text === "sequence" && below.length > 0) return { kind: "sequence", children: below.map(nodeAt) };
    if (text === "launch" || text === "barrier") return { kind: text, child: onlyChild(line, below) };
    if (/^(permutable )?band$/.test(text) && details.length > 0) {
      return {
        kind: "band",
        permutable: text !== "band",
        members: details.map(memberAt),
        child: onlyChild(line, last),
      };
    }
    if (text.startsWith("jam, ") && details.length > 0) {
      const [lanes, notes] = match(line, text, /^jam, ([1-9]\d*) lanes(,.*|)$/, "'jam, N lanes'");
      const dimensions = details.map((detail) => reading(detail, (each) => dimensionOf(detail, each)));
      return {
        kind: "jam",
        lanes: Number(lanes),
        ...loweringOf(line, notes),
        dimensions,
        child: onlyChild(line, last),
      };
    }
    if (text.startsWith("pack ")) {
      const [read, statement, layout, notes] = match(
        line,
        text,
        /^pack (.+) of (\S+) as (.+\]|one cell)(,.*|)$/,
        "'pack CELL of NAME as LAYOUT'",
      );
      const child = onlyChild(line, below);
      return {
        kind: "pack",
        read: parseAccess(read),
        statement,
        layout: layoutOf(line, layout),
        ...loweringOf(line, notes),
        child,
      };
    }
    if (text.startsWith("local ")) {
      const [array, layout] = match(line, text, /^local (\S+) as (.+)$/, "'local ARRAY as LAYOUT'");
      return { kind: "local", array, layout: layoutOf(line, layout), child: onlyChild(line, below) };
    }
    const [statement] = match(line, text, /^(\w+)$/, "a node");
    const prefetches = below.map((detail) =>
      reading(detail, (each) => parseAccess(match(detail, each, /^prefetch (.+)$/, "'prefetch CELL'")[0])),
    );
    return { kind: "leaf", statement, ...(prefetches.length > 0 && { prefetches }) };
  });
}

function loweringOf(line: Line, notes: string): { lowering?: TileLowering } {
  const parts = notes
    .split(", ")
    .slice(1)
    .map((note): TileLowering => {
      if (note === "edges by point") return { edgesByPoint: true };
      if (note === "prefetches its sums") return { prefetchesSums: true };
      if (note === "pairs its steps") return { pairsSteps: true };
      if (note === "tests for runs") return { testsForRuns: true };
      if (/^narrows to \d+( or \d+)*$/.test(note)) return { narrowWidths: note.match(/\d+/g)?.map(Number) };
      const [steps, bytes] = match(line, note, /^transposes (\d+) steps or (\d+) bytes$/, "a way to lower a tile");
      return { transposes: { steps: Number(steps), bytes: Number(bytes) } };
    });
  return parts.length > 0 ? { lowering: Object.assign({}, ...parts) } : {};
}

function memberAt(line: Line): BandMember {
  return reading(line, (text) => {
    const [head, ...notes] = splitOutside(text, ", ");
    const values = placementOf(line, match(line, head, /^for (.+)$/, "'for { … }'")[0]);
    return Object.assign({ values }, ...notes.map((note) => noteOf(line, note)));
  });
}

function noteOf(line: Line, note: string): Partial<BandMember> {
  if (note === "independent" || note === "serial") return { independent: note === "independent" };
  if (note === "holds its write") return { holdsWrite: true };
  if (note === "stays scalar") return { staysScalar: true };
  if (note === "in single vectors") return { singleVectors: true };
  if (/^\d+ to /.test(note)) return { grid: spreadOf(line, note) };
  if (note.startsWith("streams "))
    return {
      streamLanes: Number(match(line, note, /^streams in (2|4|8|16|32|64) lanes$/, "a power of two as the lanes")[0]),
    };
  if (note.startsWith("tiles ")) return { tile: dimensionOf(line, note.slice("tiles ".length)) };
  const [balance, when] = match(line, note, /^(static|dynamic|stealing) threads if (.+)$/, "a property of a loop");
  return { threads: { balance: balances.find((each) => each === balance) ?? "dynamic", when: parseTest(when) } };
}

function dimensionOf(line: Line, text: string): JamDimension {
  const [size, values, spread] = match(line, text, /^([1-9]\d*) of (.+?)(?:, (\d+ to .+))?$/, "'N of { … }'");
  return { size: Number(size), values: placementOf(line, values), ...(spread && { spread: spreadOf(line, spread) }) };
}

function spreadOf(line: Line, text: string): Spread {
  const [threads, axis] = match(line, text, /^([1-9]\d*) to a block along ([xyz])$/, "'N to a block along x'");
  return { axis: axisNames.join("").indexOf(axis), threads: Number(threads) };
}

function placementOf(line: Line, text: string): Placement {
  const [inside] = match(line, text, /^\{ (.+) \}$/, "'{ NAME: VALUE; … }'");
  return new Map(
    inside.split("; ").map((entry) => {
      const [statement, value] = match(line, entry, /^(\w+): (.+)$/, "'NAME: VALUE'");
      return [statement, parseAffine(value)];
    }),
  );
}

function layoutOf(line: Line, text: string): BufferDimension[] {
  if (text === "one cell") return [];
  return match(line, text, /^\[(.+)\]$/, "a layout")[0]
    .split("][")
    .map((dimension) => {
      const [index, extent] = match(line, dimension, /^(.+?) < (.+)$/, "'[INDEX < EXTENT]'");
      return { index: parseAffine(index), extent: parseFormula(extent) };
    });
}
