/**
 * The schedule tree as plain loops over placed statements. A jam becomes the tile of each statement below it,
 * a pack becomes a buffer and statements that fill it, and every access to a buffer gets the buffer's indices.
 */
import { Affine, type Variable } from "@hedron/polyhedra";
import {
  arrayNamed,
  type BandMember,
  blockOf,
  countersOf,
  gridOf,
  type Local,
  type Pack,
  type Placement,
  placementOf,
  rewriteAccesses,
  type ScheduledScop,
  type ScheduleTree,
  type Scop,
  type Statement,
  subscript,
} from "@hedron/scop";
import { Decline } from "../decline.ts";
import { type Coordinate, changeCoordinates, mapAssignment } from "./coordinates.ts";
import type { Assignment, Buffer, Launch, Tile } from "./nodes.ts";
import { copiesOf, packedValue } from "./packing.ts";
import { type Names, namesFor, type Placed, placed, singlePoint } from "./placed.ts";
import { sharedCopiesOf } from "./shared-copies.ts";

export type LoopMarks = Omit<BandMember, "values">;

export type Skeleton =
  | { readonly kind: "statement"; readonly statement: Placed }
  | { readonly kind: "sequence"; readonly children: readonly Skeleton[] }
  | { readonly kind: "loop"; readonly variable: Variable; readonly marks: LoopMarks; readonly child: Skeleton }
  | { readonly kind: "buffer"; readonly buffer: Buffer; readonly child: Skeleton }
  | (Pick<Launch, "kind" | "block" | "grid"> & { readonly child: Skeleton })
  | { readonly kind: "barrier"; readonly child: Skeleton };

export function statementsIn(skeleton: Skeleton): Placed[] {
  if (skeleton.kind === "statement") return [skeleton.statement];
  return skeleton.kind === "sequence" ? skeleton.children.flatMap(statementsIn) : statementsIn(skeleton.child);
}

export function skeletonOf({ scop, tree }: ScheduledScop): {
  readonly skeleton: Skeleton;
  readonly buffers: readonly Buffer[];
} {
  const builder = new SkeletonBuilder(scop);
  const outside = { coordinates: [], loops: [], tile: singlePoint, locals: new Map(), threaded: false };
  const skeleton = builder.ofProgram(tree, outside);
  return { skeleton, buffers: builder.buffers };
}

/** What lies above a node of the tree. */
interface Path {
  readonly coordinates: readonly { readonly variable: Variable; readonly values: Placement }[];
  readonly loops: readonly Variable[];
  readonly tile: Tile;
  readonly locals: ReadonlyMap<string, Local>;
  readonly threaded: boolean;
}

class SkeletonBuilder {
  readonly buffers: Buffer[] = [];
  private readonly names: Names;
  /** By name, with the reads that enclosing packs serve redirected. */
  private readonly statements: Map<string, Statement>;

  constructor(private readonly scop: Scop) {
    this.names = namesFor(scop);
    this.statements = new Map(scop.statements.map((statement) => [statement.name, statement]));
  }

  /** Temporaries of rank 0 that no `local` node claims live as long as the region. */
  ofProgram(tree: ScheduleTree, path: Path): Skeleton {
    let skeleton = this.of(tree, path);
    for (const { name, rank, cellBytes, storage } of this.scop.arrays) {
      if (storage.kind !== "temporary" || rank > 0 || this.buffers.some((buffer) => buffer.name === name)) continue;
      const buffer = { name, cellBytes, extents: [], perThread: false };
      this.buffers.push(buffer);
      skeleton = { kind: "buffer", buffer, child: skeleton };
    }
    return skeleton;
  }

  private of(tree: ScheduleTree, path: Path): Skeleton {
    switch (tree.kind) {
      case "leaf":
        return this.ofLeaf(this.statementNamed(tree.statement), tree.prefetches, path);
      case "sequence":
        return { kind: "sequence", children: tree.children.map((child) => this.of(child, path)) };
      case "band":
        return this.ofLoops(tree.members, tree.child, path);
      case "jam": {
        const dimensions = tree.dimensions.map(({ size, spread }, index) => ({
          variable: this.names.point(index),
          size,
          ...(spread && { spread }),
        }));
        const points = tree.dimensions.map(({ values, size }, index) => ({
          variable: dimensions[index].variable,
          values: new Map([...values].map(([name, value]) => [name, value.mod(size)])),
        }));
        const tile = { dimensions, lanes: tree.lanes, lowering: tree.lowering };
        return this.of(tree.child, { ...path, coordinates: [...path.coordinates, ...points], tile });
      }
      case "pack":
        return this.ofPack(tree, path);
      case "launch": {
        const grid = gridOf(tree).flatMap((member, at) =>
          member.grid ? { ...member.grid, variable: this.names.loop(path.loops.length + at) } : [],
        );
        return { kind: "launch", block: blockOf(tree), grid, child: this.of(tree.child, path) };
      }
      case "barrier":
        return { kind: "barrier", child: this.of(tree.child, path) };
      case "local": {
        const buffer = this.addBuffer(tree.array, tree, tree.array, path);
        const locals = new Map(path.locals).set(tree.array, tree);
        return { kind: "buffer", buffer, child: this.of(tree.child, { ...path, locals }) };
      }
    }
  }

  private ofLoops(members: readonly BandMember[], child: ScheduleTree, path: Path): Skeleton {
    if (members.length === 0) return this.of(child, path);
    const [{ values, ...marks }, ...inner] = members;
    const variable = this.names.loop(path.loops.length);
    const inside = {
      ...path,
      coordinates: [...path.coordinates, { variable, values }],
      loops: [...path.loops, variable],
      threaded: path.threaded || marks.threads !== undefined,
    };
    const unnested = path.threaded ? { ...marks, threads: undefined } : marks;
    return { kind: "loop", variable, marks: unnested, child: this.ofLoops(inner, child, inside) };
  }

  /** Counters that no equation determines get loops of their own, which run at most once. */
  private ofLeaf(original: Statement, prefetches: Assignment["prefetches"], path: Path): Skeleton {
    const statement = withLocals(original, path);
    const { domain, map, undetermined } = changeCoordinates(
      statement.domain,
      countersOf(statement),
      coordinatesOf(statement, path),
    );
    if (domain.isEmpty()) return { kind: "sequence", children: [] };
    if (undetermined.length > 0 && path.tile !== singlePoint) {
      throw new Decline(
        `the loops around a register tile do not give the counters of ${statement.name} in closed form`,
      );
    }
    const extra = undetermined.map((_, index) => this.names.loop(path.loops.length + index));
    const renaming = new Map(undetermined.map((name, index) => [name, Affine.variable(extra[index])]));
    const assignment = mapAssignment({ ...statement, prefetches }, (value) => map(value).substitute(renaming));
    const leaf = placed(assignment, domain.substitute(renaming), [...path.loops, ...extra], path.tile);
    return nested(extra, {}, leaf);
  }

  /** A read that depends on data might fault where the original skips it, so it stays unpacked. */
  private ofPack(pack: Pack, path: Path): Skeleton {
    const statement = this.statementNamed(pack.statement);
    const packed = packedValue(this.scop, statement, pack.read);
    if (packed === undefined) return this.of(pack.child, path);
    const buffer = this.addBuffer(this.freshName(`${pack.read.array}_packed`), pack, pack.read.array, path);
    const write = { array: buffer.name, subscripts: pack.layout.map(({ index }) => index) };
    this.statements.set(statement.name, packed.readingFrom(write));
    const child = this.of(pack.child, path);
    const owner = statementsIn(child).find(({ assignment }) => assignment.name === statement.name);
    if (owner === undefined) return child;
    const copy = withLocals({ ...statement, name: "pack", write, value: packed.value, predicate: undefined }, path);
    const setting = {
      lowering: pack.lowering,
      read: pack.read,
      source: arrayNamed(this.scop, pack.read.array),
      buffer,
      outer: coordinatesOf(statement, path).filter(({ variable }) => path.loops.includes(variable)),
      names: this.names,
    };
    const copies =
      path.tile === singlePoint
        ? copiesOf(copy, packed.instances, setting)
        : sharedCopiesOf(copy, packed.instances, setting, path.tile);
    const fills = copies.map((fill) => {
      const shadows = [...owner.shadows.slice(0, path.loops.length), ...fill.shadows.slice(path.loops.length)];
      const loops = fill.loops.slice(path.loops.length);
      const skeleton = nested(loops, { independent: fill.pads }, { ...fill, shadows });
      // The threads that will read the copy also make it.
      const threads = fill.pads && loops.length > 1 ? threadsIn(child) : undefined;
      return threads && skeleton.kind === "loop"
        ? {
            ...skeleton,
            marks: {
              ...skeleton.marks,
              threads: { ...threads, balance: threads.balance === "static" ? threads.balance : ("stealing" as const) },
            },
          }
        : skeleton;
    });
    return { kind: "buffer", buffer, child: { kind: "sequence", children: [...fills, child] } };
  }

  private addBuffer(name: string, { layout }: Pack | Local, array: string, path: Path): Buffer {
    const { cellBytes } = arrayNamed(this.scop, array);
    const buffer = { name, cellBytes, extents: layout.map(({ extent }) => extent), perThread: path.threaded };
    this.buffers.push(buffer);
    return buffer;
  }

  private freshName(name: string): string {
    const taken = [...this.scop.arrays, ...this.buffers].some((other) => other.name === name);
    return taken ? this.freshName(`${name}_`) : name;
  }

  private statementNamed(name: string): Statement {
    const statement = this.statements.get(name);
    if (statement === undefined) throw new Error(`the schedule names a statement ${name} that the model lacks`);
    return statement;
  }
}

function threadsIn(skeleton: Skeleton): LoopMarks["threads"] {
  if (skeleton.kind === "statement") return undefined;
  if (skeleton.kind === "sequence") return skeleton.children.map(threadsIn).find(Boolean);
  return (skeleton.kind === "loop" && skeleton.marks.threads) || threadsIn(skeleton.child);
}

function coordinatesOf({ name }: Statement, path: Path): Coordinate[] {
  return path.coordinates.map(({ variable, values }) => ({ variable, value: placementOf(values, name) }));
}

function withLocals(statement: Statement, { locals }: Path): Statement {
  return rewriteAccesses(statement, (access) => {
    const local = locals.get(access.array);
    if (local === undefined) return access;
    const values = new Map(access.subscripts.map((value, dimension) => [subscript(dimension), value]));
    return { array: access.array, subscripts: local.layout.map(({ index }) => index.substitute(values)) };
  });
}

function nested(variables: readonly Variable[], marks: LoopMarks, statement: Placed): Skeleton {
  return variables.reduceRight<Skeleton>((child, variable) => ({ kind: "loop", variable, marks, child }), {
    kind: "statement",
    statement,
  });
}
