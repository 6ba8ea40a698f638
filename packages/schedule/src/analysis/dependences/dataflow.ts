/** Value-based dataflow: which write each read sees, and whether a written value is ever seen. */
import { type Affine, BudgetExceeded, Polyhedron, spend, withBudget } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  type Expression,
  knownBehindGuard,
  nodesOf,
  operandsOf,
  type Scop,
  type Statement,
} from "@hedron/scop";
import { type Direction, type Neighbour, nearestTouch, type Touch } from "./nearest-touch.ts";

/** For the instances in `where`, a read sees what that instance of the writer stored. */
export interface Source {
  readonly where: Polyhedron;
  /** Absent, with no counters in `instance`, if the cell still holds what it held on entry. */
  readonly writer?: Statement;
  /** The writer's counters, as functions of the reader's. */
  readonly instance: readonly Affine[];
}

/** Some instances of a statement, or of one that might be added. */
export type Instances = Pick<Statement, "position" | "domain">;

/** What happens next to the cell that the instances in `where` write. */
export interface Fate {
  readonly where: Polyhedron;
  readonly kind: "read" | "overwritten" | "final";
}

/** A question took more steps than one may. The enclosing budget still has some left. */
export class CostlyQuestion extends Error {}

/**
 * Answers about one list of statements. A predicated statement counts as one that reads its cell and then always
 * writes it. Answers are remembered by the sets and subscripts that they depend on, and shared with those for
 * rewritten lists, because most rewrites leave most arrays alone.
 */
export class Dataflow {
  private constructor(
    readonly scop: Scop,
    /** What holds of the parameters wherever the model is valid. */
    readonly known: Polyhedron,
    private readonly answers: Map<string, readonly Neighbour[] | "costly">,
    private readonly stepsPerQuestion: number,
  ) {}

  /** A question that takes more than `stepsPerQuestion` throws `CostlyQuestion`, and at once if it is asked again. */
  static of(scop: Scop, stepsPerQuestion: number = Number.POSITIVE_INFINITY): Dataflow {
    return new Dataflow(scop, knownBehindGuard(scop), new Map(), stepsPerQuestion);
  }

  /** For a rewritten model with the same context and assumptions. */
  after(scop: Scop): Dataflow {
    return scop === this.scop ? this : new Dataflow(scop, this.known, this.answers, this.stepsPerQuestion);
  }

  with(statements: readonly Statement[]): Dataflow {
    return this.after({ ...this.scop, statements });
  }

  writersOf(array: string): Statement[] {
    spend(1 + (this.scop.statements.length >> 4));
    return this.scop.statements.filter(({ write }) => write.array === array);
  }

  /** The last write to `access` before each of the instances. The sets partition their domain. */
  sources({ position, domain }: Instances, access: Access): Source[] {
    const writers = this.writersOf(access.array);
    return this.nearest({ position, domain, access }, writers.map(writeOf), "before").map(({ where, found }) => ({
      where,
      writer: found && writers[found.index],
      instance: found?.instance ?? [],
    }));
  }

  /** The sources of every read that the statement makes of the array. */
  sourcesIn(statement: Statement, array: string): Source[] {
    return readTouches(statement).flatMap((read) =>
      read.access.array === array ? this.sources(read, read.access) : [],
    );
  }

  /** The last write to a scalar in the whole region. */
  finalSources(array: string): Source[] {
    const end = Math.max(0, ...this.scop.statements.map(({ position }) => position[0])) + 1;
    return this.sources({ position: [end], domain: Polyhedron.universe }, { array, subscripts: [] });
  }

  /** What this model's statements do next to the cells that `statement` writes. The sets partition its domain. */
  fates(statement: Statement, among: "accesses" | "writes" = "accesses"): Fate[] {
    const { array } = statement.write;
    const readers = among === "writes" ? [] : this.scop.statements;
    const allReads = readers.flatMap(readTouches);
    spend(allReads.length >> 2);
    const reads = allReads.filter(({ access }) => access.array === array);
    const touches = [...reads, ...this.writersOf(array).map(writeOf)];
    return this.nearest(writeOf(statement), touches, "after").map(({ where, found }) => ({
      where,
      kind: found === undefined ? "final" : found.index < reads.length ? "read" : "overwritten",
    }));
  }

  private nearest(origin: Touch, touches: readonly Touch[], direction: Direction): readonly Neighbour[] {
    spend(2 + touches.length);
    const key = direction + [origin, ...touches].map(touchKey).join(";");
    const answer = this.answers.get(key) ?? this.search(origin, touches, direction);
    this.answers.set(key, answer);
    if (answer === "costly") throw new CostlyQuestion();
    return answer;
  }

  private search(origin: Touch, touches: readonly Touch[], direction: Direction): readonly Neighbour[] | "costly" {
    const domain = origin.domain.intersect(this.known);
    try {
      return withBudget(this.stepsPerQuestion, () => nearestTouch({ ...origin, domain }, touches, direction));
    } catch (error) {
      if (!(error instanceof BudgetExceeded)) throw error;
      spend(0); // throws again if it was the enclosing budget that ran out
      return "costly";
    }
  }
}

const touchKeys = new WeakMap<Touch, string>();

function touchKey(touch: Touch): string {
  let key = touchKeys.get(touch);
  if (key === undefined) {
    key = `${touch.position}:${touch.domain.key}:${touch.access.subscripts.map((value) => value.key)}`;
    touchKeys.set(touch, key);
  }
  return key;
}

const writesByStatement = new WeakMap<Statement, Touch>();

export function writeOf(statement: Statement): Touch {
  const { position, domain, write } = statement;
  const touch = writesByStatement.get(statement) ?? { position, domain, access: write };
  writesByStatement.set(statement, touch);
  return touch;
}

const readsByStatement = new WeakMap<Statement, readonly Touch[]>();

/** The reads that the statement may make, each with the instances whose cases lead to it. */
export function readTouches(statement: Statement): readonly Touch[] {
  let touches = readsByStatement.get(statement);
  if (touches === undefined) {
    const { position, predicate } = statement;
    const reads = [...regionsOfNodes(statement)].flatMap(([node, regions]) =>
      node.kind === "read" ? regions.map((domain) => ({ position, domain, access: node.access })) : [],
    );
    const all = predicate ? [...reads, writeOf(statement)] : reads;
    touches = [...new Map(all.map((touch) => [`${accessKey(touch.access)}${touch.domain.key}`, touch])).values()];
    readsByStatement.set(statement, touches);
  }
  return touches;
}

/** For each node of the body, polyhedra that cover exactly the instances whose cases lead to it. */
export function regionsOfNodes({ domain, predicate, value }: Statement): Map<Expression, readonly Polyhedron[]> {
  const regions = new Map<Expression, readonly Polyhedron[]>([[value, [domain]]]);
  if (predicate) regions.set(predicate, [domain]);
  for (const node of nodesOf(predicate, value).reverse()) {
    spend(3);
    const own = regions.get(node) ?? [];
    for (const [index, operand] of operandsOf(node).entries()) {
      const cuts = node.kind === "piecewise" ? node.cases[index].where.pieces : undefined;
      const reached = cuts
        ? own.flatMap((region) => cuts.map((cut) => region.intersect(cut))).filter((part) => !part.isEmpty())
        : own;
      const all = [...new Set([...(regions.get(operand) ?? []), ...reached])];
      regions.set(operand, all.includes(domain) ? [domain] : all);
    }
  }
  return regions;
}
