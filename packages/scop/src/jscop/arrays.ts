/** The arrays of a file that Hedron wrote: the region's, and those that an edit adds. */
import { f32, f64, i8, i16, i32, i64, type Type } from "@hedron/ir";
import type { Scop, ScopArray } from "../model.ts";
import { arrayNames, elementTypeOf, type JscopDocument, JscopError } from "./document.ts";

/** An array as the file names it. Only one that the file creates has `sizes`. */
export interface NamedArray {
  readonly array: ScopArray;
  readonly type: string;
  readonly sizes?: readonly number[];
}

const newArrayTypes: readonly (readonly [Type, number])[] = [
  [i8, 1],
  [i16, 2],
  [i32, 4],
  [i64, 8],
  [f32, 4],
  [f64, 8],
];

/** By their names in the file. Those that do not have the model's names are matched in order. */
export function readArrays(scop: Scop, listed: NonNullable<JscopDocument["arrays"]>): Map<string, NamedArray> {
  const names = arrayNames(scop);
  const described = (array: ScopArray): NamedArray => ({ array, type: elementTypeOf(scop, array.name) });
  const arrays = new Map(scop.arrays.map((array) => [`${names.get(array.name)}`, described(array)]));
  const existing = scop.arrays.filter(({ rank }) => rank > 0).map(described);
  if (listed.length > 0 && listed.length < existing.length) {
    throw new JscopError("arrays", `has ${listed.length} entries, but the region has ${existing.length}`);
  }
  const hasOwnNames = existing.every(({ array }) => listed.some(({ name }) => name === names.get(array.name)));
  for (const [index, entry] of listed.entries()) {
    const known = hasOwnNames ? existing.find(({ array }) => names.get(array.name) === entry.name) : existing.at(index);
    if (known && (known.type !== entry.type || known.array.rank !== entry.sizes.length)) {
      const own = `${names.get(known.array.name)}, with ${known.array.rank} dimensions of ${known.type}`;
      throw new JscopError(`arrays[${index}]`, `does not match the region's ${own}`);
    }
    if (!known && arrays.has(entry.name)) throw new JscopError(`arrays[${index}].name`, `${entry.name} exists already`);
    arrays.set(entry.name, known ?? newArray(`arrays[${index}]`, entry));
  }
  return arrays;
}

function newArray(key: string, { name, sizes, type }: NonNullable<JscopDocument["arrays"]>[number]): NamedArray {
  const [element, cellBytes = 0] = newArrayTypes.find(([{ text }]) => text === type) ?? [];
  if (!element) throw new JscopError(`${key}.type`, `expected ${newArrayTypes.map(([{ text }]) => text).join(", ")}`);
  if (!sizes.every((size) => /^[1-9]\d{0,8}$/.test(size))) {
    throw new JscopError(`${key}.sizes`, "a new array needs constant, positive sizes");
  }
  const array: ScopArray = {
    name: `new.${name}`,
    rank: sizes.length,
    cellBytes,
    storage: { kind: "temporary", type: element },
  };
  return { array, type, sizes: sizes.map(Number) };
}
