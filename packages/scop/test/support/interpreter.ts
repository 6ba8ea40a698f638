/**
 * A reference interpreter on symbolic values, in which any change to an operation's operands or their order shows:
 *
 *     expect(interpret(scop, { n: 5 }, tree)).toEqual(interpret(scop, { n: 5 }));
 */
import type { Affine, Point } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  type BufferDimension,
  type Expression,
  type Jam,
  type Local,
  originalOrder,
  type Pack,
  placementOf,
  type ScheduleTree,
  type Scop,
  statementsOf,
  subscript,
} from "../../src/index.ts";
import { evaluateFormula } from "./formulas.ts";
import { type Instance, instancesOf } from "./instances.ts";
import { applySymbol, integerSymbol, isTrue, symbol, undefinedValue } from "./symbols.ts";

export interface Outcome {
  /** The cells of the program's memory whose content has changed, by names such as `A[1,2]`. */
  readonly memory: Record<string, number>;
  /** In the order of the site's live-outs. */
  readonly liveOuts: number[];
  /** The distinct calls that may have set `errno`, sorted. */
  readonly errnoCalls: number[];
  /** The cells of the program's memory that were stored to or loaded from, sorted. */
  readonly stored: string[];
  readonly loaded: string[];
}

/** Runs the model under `tree`, which is by default its original order. */
export function interpret(
  scop: Scop,
  parameters: Record<string, number | bigint>,
  tree: ScheduleTree = originalOrder(scop.statements),
): Outcome {
  const values = new Map(Object.entries(parameters).map(([name, value]) => [name, BigInt(value)]));
  const [scheduled, modelled] = [statementsOf(tree), scop.statements.map(({ name }) => name)].map((names) =>
    names.toSorted().join(" "),
  );
  if (scheduled !== modelled) throw new Error(`the tree runs ${scheduled}, but the model has ${modelled}`);
  const machine = new Machine(scop, values);
  machine.run(
    tree,
    scop.statements.flatMap((statement) => instancesOf(statement, values)),
  );
  return machine.outcome();
}

/** The model with the final contents of these temporaries counted as results. */
export function withLiveOuts(scop: Scop, ...arrays: string[]): Scop {
  return { ...scop, site: { liveOuts: arrays.map((array) => ({ array })) } } as unknown as Scop;
}

class Machine {
  private readonly cells = new Map<string, number>();
  private readonly stored = new Set<string>();
  private readonly loaded = new Set<string>();
  private readonly errnoCalls = new Set<number>();
  private readonly locals = new Map<string, { layout: Local["layout"]; cells: Map<string, number> }>();
  private readonly packs = new Map<string, { layout: Pack["layout"]; cells: Map<string, number> }>();
  private readonly temporaries: ReadonlySet<string>;

  constructor(
    private readonly scop: Scop,
    private readonly parameters: Point,
  ) {
    this.temporaries = new Set(
      scop.arrays.filter(({ storage }) => storage.kind === "temporary").map(({ name }) => name),
    );
  }

  outcome(): Outcome {
    const stored = [...this.stored].sort();
    const changed = stored.filter((cell) => this.cells.get(cell) !== symbol(cell));
    return {
      memory: Object.fromEntries(changed.map((cell) => [cell, this.cells.get(cell) as number])),
      liveOuts:
        this.scop.site?.liveOuts.map(({ array }) => this.load({ array, subscripts: [] }, this.parameters)) ?? [],
      errnoCalls: [...this.errnoCalls].sort(),
      stored,
      loaded: [...this.loaded].sort(),
    };
  }

  run(tree: ScheduleTree, instances: readonly Instance[], jam?: Jam): void {
    if (instances.length === 0) return;
    if (tree.kind === "leaf") {
      this.runLeaf(instances, jam);
    } else if (tree.kind === "sequence") {
      for (const child of tree.children) {
        const names = new Set(statementsOf(child));
        this.run(
          child,
          instances.filter(({ statement }) => names.has(statement.name)),
          jam,
        );
      }
    } else if (tree.kind === "band") {
      const times = (name: string): Affine[] => tree.members.map(({ values }) => placementOf(values, name));
      for (const group of inOrder(instances, times)) this.run(tree.child, group, jam);
    } else if (tree.kind === "jam") {
      this.run(tree.child, instances, tree);
    } else if (tree.kind === "local") {
      this.locals.set(tree.array, { layout: tree.layout, cells: new Map() });
      this.run(tree.child, instances, jam);
      this.locals.delete(tree.array);
    } else {
      const key = `${tree.statement} ${accessKey(tree.read)}`;
      const readers = instances.filter(({ statement }) => statement.name === tree.statement);
      const cells = new Map(readers.map(({ point }) => [slotOf(tree.layout, point), this.load(tree.read, point)]));
      this.packs.set(key, { layout: tree.layout, cells });
      this.run(tree.child, instances, jam);
      this.packs.delete(key);
    }
  }

  private runLeaf(instances: readonly Instance[], jam?: Jam): void {
    const { name } = instances[0].statement;
    const offsets = jam?.dimensions.map(({ values, size }) => placementOf(values, name).mod(size)) ?? [];
    if (inOrder(instances, () => offsets).length < instances.length)
      throw new Error(`the tree does not tell the instances of ${name} apart`);
    const vectors = offsets.map((offset, index) =>
      index === offsets.length - 1 ? offset.floorDiv(jam?.lanes ?? 1) : offset,
    );
    for (const lanes of inOrder(instances, () => vectors)) {
      const results = lanes.map((instance) => this.evaluate(instance));
      for (const [lane, { statement, point }] of lanes.entries()) {
        const result = results[lane];
        if (result !== undefined) this.store(statement.write, point, result);
      }
    }
  }

  private evaluate({ statement, point }: Instance): number | undefined {
    const known = new Map<Expression, number>();
    const value = (node: Expression): number => {
      const result = known.get(node) ?? compute(node);
      known.set(node, result);
      return result;
    };
    const compute = (node: Expression): number => {
      const bits = node.type.kind === "integer" ? node.type.bits : 64;
      switch (node.kind) {
        case "constant": {
          const text = { true: "1", false: "0" }[node.text] ?? node.text;
          return node.type.kind === "integer" && /^-?\d+$/.test(text)
            ? integerSymbol(bits, BigInt(text))
            : symbol(text);
        }
        case "input":
          return symbol(`input ${node.name}`);
        case "index":
          return integerSymbol(bits, node.value.evaluate(point));
        case "read": {
          const pack = this.packs.size > 0 && this.packs.get(`${statement.name} ${accessKey(node.access)}`);
          return pack ? (pack.cells.get(slotOf(pack.layout, point)) as number) : this.load(node.access, point);
        }
        case "indirectRead":
          return symbol(`${node.array} at`, node.operands.map(value));
        case "conditional":
          return value(node.operands[isTrue(value(node.operands[0])) ? 1 : 2]);
        case "piecewise": {
          const chosen = node.cases.filter(({ where }) => where.pieces.some((piece) => piece.contains(point)));
          if (chosen.length !== 1) throw new Error(`${chosen.length} cases hold an instance of ${statement.name}`);
          return value(chosen[0].value);
        }
        default: {
          const result = applySymbol(node, node.operands.map(value));
          if (node.kind === "call" && node.effect === "errno") this.errnoCalls.add(result);
          return result;
        }
      }
    };
    return statement.predicate === undefined || isTrue(value(statement.predicate)) ? value(statement.value) : undefined;
  }

  private locate({ array, subscripts }: Access, point: Point): [Map<string, number>, string] {
    const values = subscripts.map((value) => value.evaluate(point));
    const local = this.locals.get(array);
    if (local === undefined) return [this.cells, `${array}[${values}]`];
    const named = values.map((value, dimension) => [subscript(dimension), value] as const);
    return [local.cells, slotOf(local.layout, new Map([...this.parameters, ...named]))];
  }

  private load(access: Access, point: Point): number {
    const [cells, cell] = this.locate(access, point);
    if (this.temporaries.has(access.array)) return cells.get(cell) ?? undefinedValue;
    this.loaded.add(cell);
    return cells.get(cell) ?? symbol(cell);
  }

  private store(access: Access, point: Point, value: number): void {
    const [cells, cell] = this.locate(access, point);
    if (!this.temporaries.has(access.array)) this.stored.add(cell);
    cells.set(cell, value);
  }
}

/** The instances, grouped by their times, in lexicographic order. */
function inOrder(instances: readonly Instance[], timeOf: (statement: string) => readonly Affine[]): Instance[][] {
  const groups = new Map<string, { time: number[]; members: Instance[] }>();
  for (const instance of instances) {
    const time = timeOf(instance.statement.name).map((value) => Number(value.evaluate(instance.point)));
    const group = groups.get(`${time}`) ?? { time, members: [] };
    groups.set(`${time}`, group);
    group.members.push(instance);
  }
  const compare = (a: number[], b: number[]): number => a.map((value, index) => value - b[index]).find(Boolean) ?? 0;
  return [...groups.values()].sort((a, b) => compare(a.time, b.time)).map(({ members }) => members);
}

function slotOf(layout: readonly BufferDimension[], point: Point): string {
  const indices = layout.map(({ index, extent }) => {
    const value = index.evaluate(point);
    if (value < 0n || value >= evaluateFormula(extent, point))
      throw new Error(`the index ${index} leaves its buffer, at ${value}`);
    return value;
  });
  return `${indices}`;
}
