/** The host's part of a device's tree: the serial loops, and in them the launches. */
import type { Value } from "@hedron/ir";
import { Affine } from "@hedron/polyhedra";
import { type AstNode, type Buffer, descendants, type Launch } from "../ast/nodes.ts";
import type { Frame } from "../emit/frame.ts";
import { constant } from "../emit/integers.ts";
import { int64, yes } from "../emit/writer.ts";
import { extentAround, sidesOf } from "./arrays.ts";
import { type Walker, walk } from "./control.ts";
import { type Kernels, toWord } from "./kernels.ts";
import type { DeviceCalls } from "./runtime-calls.ts";
import type { Transfers } from "./transfers.ts";

/** CUDA's limits along y and z, and one that keeps the threads along x countable in 32 bits. */
const mostBlocks = [1 << 22, 65535, 65535];

/** Those that lie outside the launches. */
export function lastingBuffers(body: readonly AstNode[], all: readonly Buffer[]): Buffer[] {
  const inKernels = descendants(body).flatMap((node) => (node.kind === "launch" ? descendants(node.body) : []));
  return all.filter((buffer) => !inKernels.some((node) => node.kind === "allocate" && node.buffer === buffer));
}

export function emitLaunches(
  frame: Frame,
  body: readonly AstNode[],
  kernels: Kernels,
  transfers: Transfers,
  device: DeviceCalls,
): void {
  const { writer } = frame;
  const launch = (node: Launch): void => {
    const { isAny, blocks } = gridFor(frame, node);
    writer.when(isAny, () => {
      const { number, arrays, scalars } = kernels.add(node, frame, transfers.arrays);
      const words = [
        ...arrays.map((array) => transfers.handleOf(array)),
        ...scalars.map((value) => toWord(writer, value)),
      ];
      device.launch(number, [...blocks, ...node.block.map(int64)], words);
    });
  };
  const host: Walker = {
    iterate: ({ step, variable }, first, last, inside) => writer.loop(first, last, inside, { name: variable, step }),
    emitOther(node) {
      if (node.kind === "launch") launch(node);
      else if (node.kind === "allocate") walk(frame, node.body, host);
      else throw new Error(`a ${node.kind} lies outside all launches`);
    },
  };
  walk(frame, body, host);
}

/** Enough blocks for the box around the grid's points. */
function gridFor(frame: Frame, { grid, points }: Launch): { isAny: Value; blocks: Value[] } {
  const { writer, integers } = frame;
  const blocks = mostBlocks.map(() => int64(1));
  if (grid.length === 0) return { isAny: yes, blocks };
  const counters = grid.map(({ variable }) => variable);
  const uses = points.map((domain) => ({ domain, counters, subscripts: counters.map(Affine.variable) }));
  const sides = sidesOf(frame, extentAround(frame, uses, grid.length));
  for (const [at, { axis, threads }] of grid.entries()) {
    const needed = integers.floorDivide(integers.add(sides[at].count, constant(threads - 1)), BigInt(threads));
    blocks[axis] = integers.wrapped(integers.extremum("min", needed, constant(mostBlocks[axis])));
  }
  return { isAny: writer.all(sides.map(({ count }) => integers.atMost(constant(1), count))), blocks };
}
