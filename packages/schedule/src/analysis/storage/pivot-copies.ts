/**
 * Step k of `d[i][j] = min(d[i][j], d[i][k] + d[k][j])` reads row and column k, which the next steps overwrite. So no
 * cell can take two steps in a row. The textbook's blocked form reads the later values, and is right only without
 * negative cycles. Here the row and the column are copied at the moment at which the source reads them. All cells
 * outside the cross of a block of steps then depend on the copies alone, and their update is a plain product.
 *
 * Nothing is reordered: the loops are only cut into consecutive stretches, and a copy goes before a stretch that
 * does not write what it copies.
 */
import { type Affine, atLeast, atMost, type Constraint, greaterThan, lessThan } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  counter,
  depthOf,
  type Read,
  readsOf,
  rewriteAccesses,
  type Scop,
  type ScopArray,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { certainReads } from "../accesses.ts";
import { dependencesOf } from "../dependences/dependences.ts";
import { nameSupply, renumbered } from "../normalize/edits.ts";
import { hasEffects, readOf } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";
import { stripMined } from "../strip-mining.ts";

const stepsInBlock = 64;
/** The depths of the loops over rows and columns, once the steps have two counters. */
const [rows, columns] = [2, 3];
const blockStart = counterValue(0).times(stepsInBlock);
const pivot = blockStart.plus(counterValue(1));
/** More would take seconds to plan. */
const mostStatements = 32;

/** Returns the same model unless it has one such nest. */
export function withPivotCopies(scop: Scop): Scop {
  const updates = scop.statements.filter((each) => depthOf(each) === 3 && readsPivots(each));
  const [first] = updates;
  if (first === undefined || updates.some((each) => sharedDepth(each, first) === 0)) return scop;
  if (!updates.every((update) => isAloneInLoop(scop, update)) || !overwritesPivots(scop, updates)) return scop;
  const cutter = new Cutter(stripMined(scop, first.position.slice(0, 1), stepsInBlock));
  const cases = scop.statements.filter((each) => updates.some((update) => sharedDepth(each, update) === 3));
  const spelt = cutter.cut(new Set(cases.map(({ name }) => name)));
  return spelt && spelt.statements.length <= mostStatements ? spelt : scop;
}

/** Whether the read is of the place that the write has when the counter at `depth` is at `step`. */
function isAt(step: Affine, depth: number, read: Access, write: Access): boolean {
  const own = counterValue(depth);
  return (
    read.array === write.array &&
    !read.subscripts.some((value) => value.mentions(counter(depth))) &&
    write.subscripts.some((value, d) => {
      const offset = value.minus(own);
      return offset.isConstant && read.subscripts[d].equals(step.plus(offset));
    })
  );
}

/** Whether the statements' loop at `depth` writes the cell that is read only in the pivot's own iteration. */
function isOfPivot(depth: number, { access }: Read, loop: readonly Statement[]): boolean {
  const writers = loop.filter(({ write }) => write.array === access.array);
  return writers.length > 0 && writers.every(({ write }) => isAt(pivot, depth, access, write));
}

function readsPivots(statement: Statement): boolean {
  const { write } = statement;
  return (
    !hasEffects(statement) &&
    !write.subscripts.some((value) => value.mentions(counter(0))) &&
    [1, 2].every((depth) => write.subscripts.some((value) => value.mentions(counter(depth)))) &&
    readsOf(statement).some(({ access }) => isAt(counterValue(0), 1, access, write))
  );
}

/** Cases of one statement may share its loop, and are then all cut alike. */
function isAloneInLoop({ statements }: Scop, update: Statement): boolean {
  return statements.every((other) => sharedDepth(other, update) < 3 || `${other.position}` === `${update.position}`);
}

/** In a factorization the pivots are final, and blocks need no copies. */
function overwritesPivots(scop: Scop, updates: readonly Statement[]): boolean {
  return dependencesOf({ ...scop, statements: updates }).some(
    ({ kind, source, sourceAccess }) => kind === "anti" && isAt(counterValue(0), 1, sourceAccess, source.write),
  );
}

/** Consecutive iterations of a loop. Their reads of the pivot's cells may be served by a copy made before the first part. */
interface Stretch {
  readonly parts: readonly (readonly Constraint[])[];
  readonly isCopied: boolean;
}

function stretchesAroundBlock(depth: number, isCopied: boolean): Stretch[] {
  const [at, end] = [counterValue(depth), blockStart.plus(stepsInBlock)];
  return [
    { parts: [[lessThan(at, blockStart)]], isCopied },
    { parts: [[atLeast(at, blockStart), lessThan(at, end)]], isCopied: false },
    { parts: [[atLeast(at, end)]], isCopied },
  ];
}

/** The pivot's own column is written last in the first stretch, by an instance that has read it. */
function stretchesAroundPivot(apartFromBlock: boolean): Stretch[] {
  const [at, end] = [counterValue(columns), blockStart.plus(stepsInBlock)];
  const [before, after] = [atMost(at, pivot), greaterThan(at, pivot)];
  const halves = apartFromBlock
    ? [
        [[lessThan(at, blockStart)], [atLeast(at, blockStart), before]],
        [[after, lessThan(at, end)], [atLeast(at, end)]],
      ]
    : [[[before]], [[after]]];
  return halves.map((parts) => ({ parts, isCopied: true }));
}

class Cutter {
  private readonly arrays: ScopArray[];
  private readonly arrayName: (stem: string) => string;
  private readonly statementName: (stem: string) => string;
  /** Cleared when a read that would have to be copied is made only for some data. */
  private isPossible = true;

  constructor(private readonly scop: Scop) {
    this.arrays = [...scop.arrays];
    this.arrayName = nameSupply(scop.arrays);
    this.statementName = nameSupply(scop.statements);
  }

  cut(updates: ReadonlySet<string>): Scop | undefined {
    const { statements } = this.scop;
    const inner = statements.filter(({ name }) => updates.has(name));
    const loops = groupsAt(
      rows,
      statements.filter((each) => inner.some((update) => sharedDepth(each, update) > rows)),
    );
    const untouched = statements.filter((each) => !loops.flat().includes(each));
    const pieces = loops.flatMap((loop) => this.cutRows(loop, updates));
    if (!this.isPossible) return undefined;
    return { ...this.scop, arrays: this.arrays, statements: renumbered([...untouched, ...pieces]) };
  }

  private cutRows(loop: readonly Statement[], updates: ReadonlySet<string>): Statement[] {
    const isUpdate = (each: Statement): boolean => depthOf(each) > columns && updates.has(this.originOf(each));
    const hasPivotColumn = loop.flatMap(readsOf).some((read) => isOfPivot(columns, read, loop.filter(isUpdate)));
    return stretchesAroundBlock(rows, true).flatMap((stretch, index) => {
      const isCopied = (read: Read, each: Statement): boolean => isUpdate(each) && isOfPivot(rows, read, loop);
      const pieces = this.piecesIn(loop, rows, stretch, index, isCopied);
      const inColumns = groupsAt(columns, pieces.filter(isUpdate)).flatMap((cases) => {
        const isOwnColumn = (read: Read): boolean => isOfPivot(columns, read, cases);
        const readsOwn = cases.some((each) => readsOf(each).some(isOwnColumn));
        if (!readsOwn && !(hasPivotColumn && stretch.isCopied)) return cases;
        const stretches = readsOwn ? stretchesAroundPivot(stretch.isCopied) : stretchesAroundBlock(columns, false);
        return stretches.flatMap((part, at) => this.piecesIn(cases, columns, part, at, isOwnColumn));
      });
      return [...pieces.filter((each) => !isUpdate(each)), ...inColumns];
    });
  }

  private readonly origins = new Map<string, string>();

  private originOf({ name }: Statement): string {
    return this.origins.get(name) ?? name;
  }

  /** The statements of one loop at `depth`, within its stretch of that `index`, behind the copies that serve them. */
  private piecesIn(
    loop: readonly Statement[],
    depth: number,
    { parts, isCopied }: Stretch,
    index: number,
    isServed: (read: Read, statement: Statement) => boolean,
  ): Statement[] {
    const placeOf = ({ position }: Statement, step: number): number => position[depth] + (4 * index + step) / 16;
    const isRun = ({ domain }: Statement): boolean => !domain.intersect(this.scop.context).isEmpty();
    return loop.flatMap((statement) => {
      const inParts = parts.map((cut, at): Statement => {
        const position = statement.position.with(depth, placeOf(statement, 1 + at));
        return {
          ...statement,
          name: this.statementName(statement.name),
          position,
          domain: statement.domain.and(...cut),
        };
      });
      const pieces = inParts.filter(isRun);
      for (const { name } of pieces) this.origins.set(name, this.originOf(statement));
      if (!isCopied || pieces.length === 0) return pieces;
      // The parts adjoin, so the bounds that all of them meet are those of their union.
      const bounds = parts.flat().filter((bound) => pieces.every(({ domain }) => domain.implies(bound)));
      const whole = { ...statement, domain: statement.domain.and(...bounds) };
      const reads = new Map(
        readsOf(statement).flatMap((read) => (isServed(read, statement) ? [[accessKey(read.access), read]] : [])),
      );
      const copies = new Map(
        [...reads].map(([key, read]) => [key, this.copyOf(read, whole, depth, placeOf(statement, 0))] as const),
      );
      const fromCopy = (access: Access): Access => copies.get(accessKey(access))?.cell ?? access;
      return [
        ...[...copies.values()].map(({ copy }) => copy),
        ...pieces.map((piece) => rewriteAccesses(piece, fromCopy)),
      ];
    });
  }

  /** The statement that copies what all iterations of the reader's loop at `depth` read, and where they then find it. */
  private copyOf(read: Read, reader: Statement, depth: number, place: number): { copy: Statement; cell: Access } {
    const gone = counter(depth);
    const isExact = reader.domain.constraints.every(
      ({ expression }) => !expression.hasFloors && expression.coefficient(gone) ** 2n <= 1n,
    );
    const isAlike = readsOf(reader).every(
      ({ access, type }) => access.array !== read.access.array || type.text === read.type.text,
    );
    this.isPossible &&= isExact && isAlike && certainReads(reader).has(accessKey(read.access));
    const closedUp = (name: string): string => (name === counter(depth + 1) ? gone : name);
    const subscripts = [0, 1, rows, columns].filter((each) => each !== depth).map(counterValue);
    const array = this.arrayName(read.access.array);
    const { cellBytes = 0 } = this.arrays.find(({ name }) => name === read.access.array) ?? {};
    this.arrays.push({ name: array, rank: 3, cellBytes, storage: { kind: "temporary", type: read.type } });
    const renamed = (access: Access): Access => ({
      ...access,
      subscripts: access.subscripts.map((value) => value.rename(closedUp)),
    });
    const inLoop = depth === rows ? [0] : [];
    const copy = {
      name: this.statementName(reader.name),
      position: [
        ...reader.position.slice(0, depth),
        place + (this.arrays.length - this.scop.arrays.length) / 1024,
        ...inLoop,
      ],
      domain: reader.domain.shadow([gone]).rename(closedUp),
      write: renamed({ array, subscripts }),
      value: readOf(renamed(read.access), read),
      origin: reader.origin,
    };
    return { copy, cell: { array, subscripts } };
  }
}

/** The statements by the loop that they have at that depth. */
function groupsAt(depth: number, statements: readonly Statement[]): Statement[][] {
  const keyOf = ({ position }: Statement): string => `${position.slice(0, depth + 1)}`;
  return [...new Set(statements.map(keyOf))].map((key) => statements.filter((each) => keyOf(each) === key));
}
