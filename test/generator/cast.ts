/** The arrays of a relay: which are allocated, and what each turn passes. */
import type { Relay } from "./relay.ts";
import type { ArrayStorage } from "./storage.ts";

/** The arrays of a nest's caller, or without a relay those of the nest. */
export interface Cast {
  /** Those with memory of their own. */
  readonly allocated: readonly ArrayStorage[];
  /** Each with the name of the allocated array that is passed for it. */
  readonly parameters: readonly (ArrayStorage & { readonly actual: string })[];
  /** The parameters that go to the routine in each of its calls. */
  readonly turns: readonly (readonly ArrayStorage[])[];
}

export function castOf(arrays: readonly ArrayStorage[], relay: Relay | undefined): Cast {
  const first = arrays.map((array) => ({ ...array, actual: array.name }));
  if (!relay) return { allocated: arrays, parameters: first, turns: [] };
  const second = arrays.map((array) => {
    const [own, other] = [`${array.name}2`, arrays.find(({ name }) => name === relay.second[array.name])?.name];
    return { ...array, name: relay.isHidden ? own : (other ?? own), actual: other ?? own };
  });
  const parameters = [...first, ...second.filter(({ name }) => !arrays.some((array) => array.name === name))];
  return { allocated: parameters.filter(({ name, actual }) => name === actual), parameters, turns: [first, second] };
}
