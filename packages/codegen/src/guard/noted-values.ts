/** The values that a profile shows beside a version or a failed test. */
import { i64 } from "@hedron/ir";
import { arrayNamed, type Scop } from "@hedron/scop";
import type { Frame } from "../emit/frame.ts";
import type { Noted } from "./probes.ts";
import type { Cause } from "./trace.ts";

/** The parameters that the host provides. With `standIns`, those take the place of its values, in their order. */
export function hostSizes({ inputs, parameters }: Scop, standIns?: readonly Noted["value"][]): Noted[] {
  const provided = inputs.flatMap(({ name, source }) => (source.kind === "host" ? { name, value: source.value } : []));
  return parameters.flatMap(({ name, input, signed }) => {
    const at = provided.findIndex((each) => each.name === input);
    return at < 0 ? [] : { label: { kind: "parameter", name }, value: standIns?.[at] ?? provided[at].value, signed };
  });
}

/** The parameters that the guard has bound so far, after the distance of two arrays that may overlap. */
export function boundValues(frame: Frame, cause?: Cause): Noted[] {
  const sizes = frame.kernel.scop.parameters.flatMap(({ name }): Noted | [] => {
    const bound = frame.integers.variables.get(name);
    return bound ? { label: { kind: "parameter", name }, value: bound.value } : [];
  });
  const isOverlap = typeof cause === "object" && cause.kind === "disjoint";
  return [...(isOverlap ? distanceOf(frame, cause.arrays) : []), ...sizes];
}

function distanceOf({ kernel, values, writer: { ir } }: Frame, arrays: readonly [string, string]): Noted[] {
  const bases = arrays.flatMap((array) => {
    const { storage } = arrayNamed(kernel.scop, array);
    return (
      (storage.kind === "memory" && storage.base.kind === "input" && values.get(`input ${storage.base.name}`)) || []
    );
  });
  if (bases.length < 2) return [];
  const [from, to] = bases.map((base) => ir.cast("ptrtoint", base, i64));
  return [{ label: { kind: "distance", arrays }, value: ir.sub(to, from) }];
}
