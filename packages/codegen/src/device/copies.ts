/** The host's loops between the program's arrays and staging memory. They move bits, as integers. */
import { i1, integerType, type Value } from "@hedron/ir";
import { Affine, atLeast, lessThan, Polyhedron } from "@hedron/polyhedra";
import {
  affineFormula,
  counter,
  type Expression,
  mapTree,
  originalOrder,
  type ScopArray,
  type Statement,
} from "@hedron/scop";
import { buildAst } from "../ast/build.ts";
import type { AliasScopes } from "../emit/alias-scopes.ts";
import type { Frame } from "../emit/frame.ts";
import type { Integer } from "../emit/integers.ts";
import { upTo } from "../emit/lanes.ts";
import { emitNodes } from "../emit/nodes.ts";
import type { DeviceArray, Sides } from "./arrays.ts";

/** Staging memory with the layout of `array`. */
export interface Staged {
  readonly array: DeviceArray;
  readonly address: Value;
}

export class Copies {
  /** `scopes` learns of the stores to the program's memory. */
  constructor(
    private readonly frame: Frame,
    private readonly scopes: AliasScopes,
  ) {}

  gather(source: ScopArray, cells: readonly Polyhedron[], to: Staged): void {
    const staged = this.declare(source, to, "staged");
    this.emit(cells, [staged], { write: cellOf(staged), value: readOf(source) });
  }

  /** With `before`, only the cells that differ from those are stored. */
  commit(target: ScopArray, cells: readonly Polyhedron[], from: Staged, before?: Staged): void {
    const staged = this.declare(target, from, "staged");
    const earlier = before && this.declare(target, before, "earlier");
    const value = readOf(staged);
    const predicate: Expression | undefined = earlier && {
      kind: "operation",
      type: i1,
      opcode: "icmp",
      predicate: "ne",
      flags: [],
      operands: [value, readOf(earlier)],
    };
    this.emit(cells, earlier ? [staged, earlier] : [staged], { write: cellOf(target), value, predicate });
  }

  boxOf(sides: Sides): Polyhedron {
    return Polyhedron.of(
      sides.flatMap(({ first, count }, d) => {
        const place = Affine.variable(counter(d)).minus(this.variableFor(first));
        return [atLeast(place, 0), lessThan(place, this.variableFor(count))];
      }),
    );
  }

  private variableFor(integer: Integer): Affine {
    if (integer.low === integer.high) return Affine.constant(integer.low);
    const { variables } = this.frame.integers;
    const name = `#copy${variables.size}`;
    variables.set(name, integer);
    return Affine.variable(name);
  }

  /** Staging memory as an array of the model. */
  private declare({ name, rank, cellBytes }: ScopArray, { array, address }: Staged, role: string): ScopArray {
    const { values, integers } = this.frame;
    const own = `${name} (${role})`;
    values.set(`input ${own}`, address);
    const inBytes = (cells: Integer) => affineFormula(this.variableFor(cells).times(cellBytes));
    const layout = { offset: inBytes(integers.from(array.origin, true)), strides: array.strides.map(inBytes) };
    return {
      name: own,
      rank,
      cellBytes,
      storage: { kind: "memory", base: { kind: "input", name: own }, ...layout, alignment: cellBytes },
    };
  }

  private emit(
    pieces: readonly Polyhedron[],
    staged: readonly ScopArray[],
    body: Pick<Statement, "write" | "value" | "predicate">,
  ): void {
    if (pieces.length === 0) return;
    const { kernel } = this.frame;
    const statements = pieces.map((domain, at) => ({
      ...body,
      name: `copy${at}`,
      domain,
      position: [at, ...body.write.subscripts.map(() => 0)],
    }));
    const arrays = [...kernel.scop.arrays.filter(({ storage }) => storage.kind === "memory"), ...staged];
    const scop = { ...kernel.scop, arrays, statements };
    const tree = mapTree(originalOrder(statements), (node) =>
      node.kind === "band"
        ? { ...node, members: node.members.map((member) => ({ ...member, independent: true })) }
        : node,
    );
    emitNodes(this.frame.continuedFor({ ...kernel, scop, scopes: this.scopes }), buildAst({ scop, tree }).body);
  }
}

function cellOf({ name, rank }: ScopArray): Statement["write"] {
  return { array: name, subscripts: upTo(rank).map((d) => Affine.variable(counter(d))) };
}

function readOf(array: ScopArray): Expression {
  return { kind: "read", type: integerType(8 * array.cellBytes), access: cellOf(array) };
}
