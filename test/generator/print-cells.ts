/** Writes arrays as C in each of their layouts: as parameters, as arguments and in accesses. */
import { offset, printAffine } from "./affine.ts";
import type { CounterType } from "./nest.ts";
import { type ArrayStorage, elementCount, hasRows, signedType } from "./storage.ts";
import type { Cell } from "./syntax.ts";

/** The type of a pointer to the array, around a declarator. */
export function declareArray(
  { element, layout, extents }: ArrayStorage,
  declarator: string,
  counterType: CounterType,
): string {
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
  }
}

export function printArgument(array: ArrayStorage, call: number, counterType: CounterType): string {
  const { element, layout, rowsInCall, extents } = array;
  const cells = `ARRAY(${element}, ${elementCount(array, call)})`;
  const lengths = extents.map(({ valueInCall }) => valueInCall[call]);
  if (hasRows(layout))
    return `new_rows(${cells}, ${rowsInCall[call]}, ${lengths[0]} * sizeof(${element}), ${layout === "row-structs" ? 3 : 1})`;
  if (layout === "in-struct")
    return `&(struct view_${element}_${counterType}){${cells}, {${[...lengths, 0].join(", ")}}}`;
  return cells;
}

export function printCell({ subscripts, folds }: Cell, array: ArrayStorage, counterType: CounterType): string {
  const { name, layout, shifts, extents } = array;
  const texts = subscripts.map((subscript, dimension) => {
    const fold = folds?.[dimension];
    if (!fold) return printAffine(offset(subscript, shifts[dimension]));
    const value = grouped(printAffine(subscript));
    const signed = signedType[counterType];
    const folded =
      fold.kind === "remainder"
        ? `${value} % ${fold.modulus}`
        : `${fold.kind}_${signed}((${signed})${value}, ${fold.size})`;
    return shifts[dimension] === 0 ? `(${folded})` : `${folded} + ${shifts[dimension]}`;
  });
  const length = (at: number): string =>
    layout === "in-struct" ? `${name}->lengths[${at}]` : grouped(extents[at].text);
  const flat = texts.reduce((row, column, at) => `${grouped(row)} * ${length(at - 1)} + ${column}`);
  switch (layout) {
    case "flat":
      return `${name}[${flat}]`;
    case "fields":
      return `${name}[${flat}].second`;
    case "in-struct":
      return `${name}->cells[${flat}]`;
    case "row-structs":
      return `${name}[${texts[0]}].cells[${texts[1]}]`;
    default:
      return `${name}[${texts.join("][")}]`;
  }
}

export function grouped(text: string): string {
  return text.includes(" ") ? `(${text})` : text;
}
