/** Writes arrays as C or C++ in each of their layouts: as parameters, as arguments and in accesses. */
import type { CounterType } from "../nest.ts";
import { type ArrayStorage, signedType } from "../storage.ts";
import type { Cell } from "../syntax.ts";
import { flattened, printSubscripts } from "../text.ts";

/** The C++ class of an array, if it is an object. */
export function classOf({ element, layout }: ArrayStorage, counterType: CounterType): string | undefined {
  if (layout === "vector") return `Vector<${element}>`;
  if (layout === "nested-vectors") return `NestedVectors<${element}>`;
  if (layout === "matrix") return `Grid<Vector<${element}>, ${counterType}>`;
  return layout === "span" ? `Grid<${element} *, ${counterType}>` : undefined;
}

/** The type of a pointer or reference to the array, around a declarator. */
export function declareArray(array: ArrayStorage, declarator: string, counterType: CounterType): string {
  const { element, layout, extents } = array;
  switch (layout) {
    case "flat":
      return `${element} *${declarator}`;
    case "fields":
      return `struct pair_${element} *${declarator}`;
    case "row-pointers":
      return `${element} **${declarator}`;
    case "row-structs":
      return `struct row_${element} *${declarator}`;
    case "in-struct":
      return `struct view_${element}_${counterType} *${declarator}`;
    case "fixed":
    case "variable-length":
      return `${element} (*${declarator})${extents.map(({ text }) => `[${text}]`).join("")}`;
    default:
      return `${classOf(array, counterType)} &${declarator}`;
  }
}

/** Declares the array around the memory at `pointer`. `shape` has the number of its cells, and then its lengths. */
export function defineArray(
  array: ArrayStorage,
  pointer: string,
  shape: readonly string[],
  counterType: CounterType,
): string {
  const { name, element, layout } = array;
  const [count, rows, ...inner] = shape;
  const lengths = `{${[...inner.map((length) => `(${counterType})${length}`), 0].join(", ")}}`;
  const object = `${classOf(array, counterType)} ${name}`;
  const vector = `vector_at<${element}>(${pointer}, ${count})`;
  switch (layout) {
    case "vector":
      return `${object} = ${vector};`;
    case "nested-vectors":
      return `${object} = vectors_at<${element}>(${pointer}, ${rows}, ${inner[0]});`;
    case "matrix":
      return `${object} = {${vector}, ${lengths}};`;
    case "span":
      return `${object} = {(${element} *)${pointer}, ${lengths}};`;
    case "in-struct":
      return `struct view_${element}_${counterType} ${name}[] = {{${pointer}, ${lengths}}};`;
    case "variable-length":
      return `void *${name} = ${pointer};`;
    default:
      return `${declareArray(array, name, counterType)} = (${declareArray(array, "", counterType)})${pointer};`;
  }
}

export function subscriptsOf(
  cell: Cell,
  array: ArrayStorage,
  counterType: CounterType,
  print: { readonly test: (by: Cell) => string; readonly lowBits: (of: Cell) => string },
): string[] {
  const signed = signedType[counterType];
  return printSubscripts(cell, array, 0, (value, fold) => {
    if (fold.kind === "neighbour") return `(${print.test(fold.by)} ? ${value} + 1 : ${value})`;
    if (fold.kind === "shifted") return `${value} + ${print.lowBits(fold.by)}`;
    if (fold.kind === "lagging") return `${value} - lag`;
    if (fold.kind === "remainder") return `${value} % ${fold.modulus}`;
    return `${fold.kind}_${signed}((${signed})${value}, ${fold.size})`;
  });
}

export function printCell(
  { name, layout, extents }: ArrayStorage,
  texts: readonly string[],
  isChecked: boolean,
): string {
  const lengths = extents.map(({ text }, at) => (layout === "in-struct" ? `${name}->lengths[${at}]` : text));
  const flat = flattened(texts, lengths);
  switch (layout) {
    case "flat":
      return `${name}[${flat}]`;
    case "vector":
      return isChecked ? `${name}.at(${flat})` : `${name}[${flat}]`;
    case "fields":
      return `${name}[${flat}].second`;
    case "in-struct":
      return `${name}->cells[${flat}]`;
    case "row-structs":
      return `${name}[${texts[0]}].cells[${texts[1]}]`;
    case "matrix":
    case "span":
      return `${name}(${texts.join(", ")})`;
    default:
      return isChecked && layout === "nested-vectors"
        ? `${name}.at(${texts.join(").at(")})`
        : `${name}[${texts.join("][")}]`;
  }
}
