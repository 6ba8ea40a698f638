/** Writes nests as the functions of a C or C++ program. */

import { castOf } from "../cast.ts";
import { describeCalls, hasSizesInMemory, integerParameters, liveOutsOf, shapePosition } from "../describe-call.ts";
import type { Dialect } from "../dialect.ts";
import { tiledByHand } from "../hand-tiling.ts";
import type { Nest } from "../nest.ts";
import { type ArrayStorage, type Storage, signedType } from "../storage.ts";
import { scalarsOf, usesLag } from "../syntax.ts";
import { indented } from "../text.ts";
import { classOf, declareArray, defineArray } from "./cells.ts";
import { StatementPrinter } from "./statements.ts";

export const cFamily: Dialect = {
  opening: () => ['#include "fuzz-runtime.h"'],
  nest: (nest, storage) => [
    ...printKernel(nest, storage),
    ...printCaller(nest, storage),
    "",
    ...printEntry(nest, storage),
  ],
  closing: (nests) => ["DRIVER int main(void)", "{", ...indented([...nests.flatMap(printCalls), "return 0;"]), "}"],
};

function printKernel(nest: Nest, storage: Storage): string[] {
  const { name, arithmetic, relay } = nest;
  const { counterType } = storage;
  const body = nest.habits.includes("hand-tiling") ? tiledByHand(nest.body) : nest.body;
  const heading = printHeading(nest, storage, relay ? `${name}_routine` : name, storage.arrays, nest.isRestrict);
  // The upper bound is signed, since `n - 1` may be below zero where `n` is not.
  const forRange = `[](${signedType[counterType]} i, ${signedType[counterType]} end, auto body) { for (; i < end; i++) body(i); }`;
  return [
    ...heading(relay ? "__attribute__((always_inline)) static inline" : "__attribute__((noinline))"),
    "{",
    ...indented(nest.language === "c++" && nest.habits.includes("lambdas") ? [`auto for_range = ${forRange};`] : []),
    ...indented(scalarsOf(body).map((scalar) => `${arithmetic} ${scalar} = 1;`)),
    ...indented(usesLag(body) ? [`${counterType} lag = 0;`] : []),
    ...new StatementPrinter({ ...nest, body }, storage).block(body),
    ...indented(liveOutsOf(nest).map((scalar, at) => `results[${at}] = ${scalar};`)),
    "}",
  ];
}

function printCaller(nest: Nest, storage: Storage): string[] {
  const { name, relay } = nest;
  if (!relay) return [];
  const { parameters, turns } = castOf(storage.arrays, relay);
  const calls = turns.map((arrays) => {
    const all = [...integerParameters(nest, storage), ...arrays.map((array) => array.name)];
    return `${name}_routine(${[...all, ...(hasSizesInMemory(nest) ? ["sizes"] : [])].join(", ")});`;
  });
  const body = relay.steps
    ? [`for (${storage.counterType} step = 0; step < steps; step++) {`, ...indented(calls), "}"]
    : calls;
  return [
    "",
    ...printHeading(nest, storage, name, parameters, false)("__attribute__((noinline))"),
    "{",
    ...indented(body),
    "}",
  ];
}

function printHeading(
  nest: Nest,
  storage: Storage,
  name: string,
  arrays: readonly ArrayStorage[],
  isRestrict: boolean,
): (attributes: string) => string[] {
  const { counterType } = storage;
  const generic = nest.habits.includes("templates") ? arrays.filter((array) => classOf(array, counterType)) : [];
  const parameters = [
    ...integerParameters(nest, storage).map((size) => `${counterType} ${size}`),
    ...arrays.map((array) =>
      generic.includes(array)
        ? `Type${array.name} &${array.name}`
        : declareArray(array, `${isRestrict ? "__restrict " : ""}${array.name}`, counterType),
    ),
    ...(liveOutsOf(nest).length > 0 ? [`${nest.arithmetic} *results`] : []),
    ...(hasSizesInMemory(nest) ? [`const struct sizes_${counterType} *sizes`] : []),
  ];
  const template =
    generic.length > 0 ? [`template <${generic.map((array) => `class Type${array.name}`).join(", ")}>`] : [];
  return (attributes) => [...template, attributes, `void ${name}(${parameters.join(", ")})`];
}

/** Turns what the runtime has prepared into the nest's arguments. */
function printEntry(nest: Nest, storage: Storage): string[] {
  const { counterType } = storage;
  const { allocated, parameters } = castOf(storage.arrays, nest.relay);
  const definitions = allocated.map((array, at) => {
    const start = shapePosition(nest, storage, array.name);
    const shape = Array.from({ length: 2 + array.extents.length }, (_, part) => `values[${start + part}]`);
    return defineArray(array, `pointers[${at}]`, shape, counterType);
  });
  const others = [
    ...(liveOutsOf(nest).length > 0 ? [nest.arithmetic] : []),
    ...(hasSizesInMemory(nest) ? [`struct sizes_${counterType}`] : []),
  ];
  const all = [
    ...integerParameters(nest, storage).map((_, at) => `values[${at}]`),
    ...parameters.map(({ actual }) => actual),
    ...others.map((type, at) => `(${type} *)pointers[${allocated.length + at}]`),
  ];
  return [
    `DRIVER static void enter_${nest.name}(const long *values, void *const *pointers)`,
    "{",
    ...indented([...definitions, `${nest.name}(${all.join(", ")});`]),
    "}",
  ];
}

function printCalls([nest, storage]: readonly [Nest, Storage]): string[] {
  return [`run_calls(enter_${nest.name},`, ...indented(describeCalls(nest, storage).map((call) => `"${call}"`)), ");"];
}
