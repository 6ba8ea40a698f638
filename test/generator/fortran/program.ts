/** Writes nests as the subroutines of a Fortran program, which is linked with the runtime's header, compiled as C. */

import { castOf } from "../cast.ts";
import { describeCalls, integerParameters, liveOutsOf, shapePosition } from "../describe-call.ts";
import type { Dialect } from "../dialect.ts";
import { tiledByHand } from "../hand-tiling.ts";
import type { Nest } from "../nest.ts";
import type { ArrayStorage, Storage } from "../storage.ts";
import { allStatements, scalarsOf, usesLag } from "../syntax.ts";
import { indented } from "../text.ts";
import {
  associate,
  counterKind,
  declareDummy,
  declarePointer,
  declareView,
  fromView,
  nameOf,
  typeOf,
  viewOf,
} from "./arrays.ts";
import { StatementPrinter } from "./statements.ts";

const runtimeInterface = `interface
    subroutine run_calls(enter, calls) bind(c)
        import
        type(c_funptr), value :: enter
        character(kind=c_char) :: calls(*)
    end subroutine
    integer(c_int) function has_converged() bind(c)
        import
    end function
end interface`.split("\n");

export const fortran: Dialect = {
  opening(nests) {
    const views = new Map(nests.flatMap(([, { arrays }]) => arrays.map((array) => [viewOf(array), array] as const)));
    return [
      "module nests",
      "use iso_c_binding",
      "implicit none",
      ...runtimeInterface,
      ...[...views].flatMap(([view, array]) => [`type ${view}`, `    ${declarePointer(array, "cells")}`, "end type"]),
      // A call through a pointer is not inlined, so the nest does not see its strides.
      ...nests.map(([{ name }]) => `procedure(${name}), pointer :: to_${name}`),
      "contains",
    ];
  },
  nest: (nest, storage) => [
    ...printKernel(nest, storage),
    ...printCaller(nest, storage),
    "",
    ...printEntry(nest, storage),
  ],
  closing: (nests) => [
    "end module",
    "",
    "program fuzz",
    ...indented(["use nests", ...nests.flatMap(printCalls)]),
    "end program",
  ],
};

function printKernel(nest: Nest, storage: Storage): string[] {
  const body = nest.habits.includes("hand-tiling") ? tiledByHand(nest.body) : nest.body;
  const printer = new StatementPrinter({ ...nest, body }, storage);
  const loops = allStatements(body).filter((statement) => statement.kind === "loop");
  const [type, scalars, liveOuts] = [typeOf(nest.arithmetic), scalarsOf(body).map(nameOf), liveOutsOf(nest)];
  return [
    ...printHeading(nest, storage, nest.relay ? `${nest.name}_routine` : nest.name, storage.arrays),
    ...indented([
      ...storage.arrays.map((array) => declareDummy(array, !nest.isRestrict)),
      ...(liveOuts.length > 0 ? [`${type} :: results(*)`] : []),
      ...[...new Set(loops.map(({ counter }) => `integer(${counterKind(storage.counterType)}) :: ${counter}`))],
      ...scalars.map((scalar) => `${type} :: ${scalar}`),
      ...printer.spares(loops),
      `integer(${counterKind(storage.counterType)}) :: flat, lag`,
      ...(usesLag(body) ? ["lag = 0"] : []),
      ...scalars.map((scalar) => `${scalar} = 1`),
    ]),
    ...printer.block(body),
    ...indented(liveOuts.map((scalar, at) => `results(${at + 1}) = ${nameOf(scalar)}`)),
    "end subroutine",
  ];
}

/** Arrays that are secretly the same must be pointers, so a caller that hides them holds views. */
function printCaller(nest: Nest, storage: Storage): string[] {
  const { name, relay } = nest;
  if (!relay) return [];
  const { parameters, turns } = castOf(storage.arrays, relay);
  const calls = turns.map((arrays) => {
    const actuals = arrays.map((array) => (relay.isHidden ? fromView(array) : nameOf(array.name)));
    return `call ${name}_routine(${[...integerParameters(nest, storage), ...actuals].join(", ")})`;
  });
  return [
    "",
    ...printHeading(nest, storage, name, parameters),
    ...indented([
      ...parameters.map((array) => (relay.isHidden ? declareView(array) : declareDummy(array, !nest.isRestrict))),
      ...(relay.steps ? ["integer(8) :: step", "do step = 1, steps", ...indented(calls), "end do"] : calls),
    ]),
    "end subroutine",
  ];
}

function printHeading(nest: Nest, storage: Storage, name: string, arrays: readonly ArrayStorage[]): string[] {
  const integers = integerParameters(nest, storage);
  const all = [
    ...integers,
    ...arrays.map((array) => nameOf(array.name)),
    ...(liveOutsOf(nest).length > 0 ? ["results"] : []),
  ];
  const passing = nest.habits.includes("hints") ? ", value" : "";
  return [
    `subroutine ${name}(${all.join(", ")})`,
    `    integer(${counterKind(storage.counterType)})${passing} :: ${integers.join(", ")}`,
  ];
}

/** Turns what the runtime has prepared into the nest's arguments. */
function printEntry(nest: Nest, storage: Storage): string[] {
  const { allocated, parameters } = castOf(storage.arrays, nest.relay);
  const results = liveOutsOf(nest).length;
  const associations = allocated.flatMap((array, at) => {
    const start = shapePosition(nest, storage, array.name);
    const shape = Array.from({ length: 2 + array.extents.length }, (_, part) => `values(${start + part})`);
    return associate(array, `pointers(${at})`, shape);
  });
  const all = [
    ...integerParameters(nest, storage).map((_, at) => `int(values(${at}), ${counterKind(storage.counterType)})`),
    ...parameters.map((array) => (nest.relay?.isHidden ? nameOf(array.name) : fromView(array))),
    ...(results > 0 ? ["results"] : []),
  ];
  return [
    `subroutine enter_${nest.name}(values, pointers) bind(c)`,
    ...indented([
      "integer(8) :: values(0:*)",
      "type(c_ptr) :: pointers(0:*)",
      ...parameters.map(declareView),
      ...(results > 0 ? [`${typeOf(nest.arithmetic)}, pointer, contiguous :: results(:)`] : []),
      ...associations,
      ...parameters.flatMap(({ name, actual }) =>
        name === actual ? [] : [`${nameOf(name)}%cells => ${nameOf(actual)}%cells`],
      ),
      ...(results > 0 ? [`call c_f_pointer(pointers(${allocated.length}), results, [${results}])`] : []),
      `call to_${nest.name}(${all.join(", ")})`,
    ]),
    "end subroutine",
  ];
}

function printCalls([nest, storage]: readonly [Nest, Storage]): string[] {
  const calls = indented(describeCalls(nest, storage).map((call) => `&${call}&`));
  return [`to_${nest.name} => ${nest.name}`, `call run_calls(c_funloc(enter_${nest.name}), "&`, ...calls, '&")'];
}
