/** Writes nests as a C program that prints one line, a hash of all its arrays, for each call of each nest. */
import { fileURLToPath } from "node:url";
import { tiledByHand } from "./hand-tiling.ts";
import type { Nest } from "./nest.ts";
import { declareArray, printArgument } from "./print-cells.ts";
import { StatementPrinter } from "./print-statements.ts";
import { type Extent, elementCount, type Storage, storageOf } from "./storage.ts";
import { scalarsOf, sizeNames } from "./syntax.ts";

/** Holds the header that the programs include, and the cases that are kept as tests. */
export const generatedFolder: string = fileURLToPath(new URL("../programs/generated", import.meta.url));
export const runtimeHeader = "fuzz-runtime.h";

export interface Program {
  readonly text: string;
  /** The name of the nest that a line belongs to. */
  nestAt(line: number): string | undefined;
}

export function printProgram(nests: readonly Nest[]): Program {
  const lines: { text: string; nest?: string }[] = [{ text: `#include "${runtimeHeader}"` }];
  for (const nest of nests) {
    const storage = storageOf(nest);
    lines.push(
      ...["", ...printFunction(nest, storage), "", ...printTest(nest, storage)].map((text) => ({
        text,
        nest: nest.name,
      })),
    );
  }
  const main = ["", "int main(void)", "{", ...nests.map(({ name }) => `    test_${name}();`), "    return 0;", "}", ""];
  return { text: [...lines.map(({ text }) => text), ...main].join("\n"), nestAt: (line) => lines[line - 1]?.nest };
}

function printFunction(nest: Nest, storage: Storage): string[] {
  const { name, arithmetic, isRestrict } = nest;
  const body = nest.habits.includes("hand-tiling") ? tiledByHand(nest.body) : nest.body;
  const lengths = lengthArguments(storage);
  const liveOuts = liveOutsOf(nest);
  const parameters = [
    ...[...sizeNames, ...lengths.map(({ text }) => text)].map((size) => `${storage.counterType} ${size}`),
    ...storage.arrays.map((array) =>
      declareArray(array, `${isRestrict ? "restrict " : ""}${array.name}`, storage.counterType),
    ),
    ...(liveOuts.length > 0 ? [`${arithmetic} *results`] : []),
    ...(nest.habits.includes("sizes-in-memory") ? [`const struct sizes_${storage.counterType} *sizes`] : []),
  ];
  return [
    "__attribute__((noinline))",
    `void ${name}(${parameters.join(", ")})`,
    "{",
    ...scalarsOf(body).map((scalar) => `    ${arithmetic} ${scalar} = 1;`),
    ...new StatementPrinter({ ...nest, body }, storage).block(body),
    ...liveOuts.map((scalar, at) => `    results[${at}] = ${scalar};`),
    "}",
  ];
}

/** Arrays that swap places share their lengths. */
function lengthArguments({ arrays }: Storage): Extent[] {
  const lengths = arrays.flatMap(({ extents }) => extents.filter(({ isArgument }) => isArgument));
  return [...new Map(lengths.map((extent) => [extent.text, extent])).values()];
}

function printTest(nest: Nest, storage: Storage): string[] {
  const { arrays, counterType } = storage;
  const { name, arithmetic, isRestrict } = nest;
  const liveOuts = liveOutsOf(nest);
  const calls = nest.calls.flatMap(({ sizes, placement }, call) => {
    const lengths = lengthArguments(storage);
    const values = [...sizeNames.map((size) => sizes[size]), ...lengths.map(({ valueInCall }) => valueInCall[call])];
    const buffers = arrays.map((array) => printArgument(array, call, counterType));
    if (liveOuts.length > 0) buffers.push(`ARRAY(${arithmetic}, ${liveOuts.length})`);
    if (nest.habits.includes("sizes-in-memory"))
      buffers.push(`&(struct sizes_${counterType}){${values.slice(0, sizeNames.length).join(", ")}}`);
    const isShared = placement === "overlapping" && !isRestrict;
    const where = isShared ? "OVERLAPPING" : placement === "guard_before" ? "GUARD_BEFORE" : "GUARD_AFTER";
    const longest = Math.max(...arrays.map((array) => elementCount(array, call)), liveOuts.length);
    return [
      `    begin_call(${where}, ${longest});`,
      `    ${name}(${[...values, ...buffers].join(", ")});`,
      `    end_call("${name} ${sizeNames.map((size) => `${size}=${sizes[size]}`).join(" ")} ${placement}");`,
    ];
  });
  return [`DRIVER void test_${name}(void)`, "{", ...calls, "}"];
}

function liveOutsOf({ body, liveOuts }: Nest): string[] {
  return scalarsOf(body).filter((scalar) => liveOuts.includes(scalar));
}
