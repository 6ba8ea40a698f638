/** Writes Fortran's types, and its arrays in each of their layouts. Subscripts are reversed, and start at 1. */
import { bytesOf, type CounterType, type Element, isComplex, isInteger } from "../nest.ts";
import { type ArrayStorage, isRectangular, signedType } from "../storage.ts";

/** Fortran ignores case, and an array `C` must differ from a counter `c`, as must a scalar `real` from the function. */
export function nameOf(name: string): string {
  return `${name}_`;
}

export function kindOf(element: Element): number {
  return bytesOf[element] / (isComplex(element) ? 2 : 1);
}

export function typeOf(element: Element): string {
  return `${isInteger(element) ? "integer" : isComplex(element) ? "complex" : "real"}(${kindOf(element)})`;
}

export function counterKind(type: CounterType): number {
  return signedType[type] === "int" ? 4 : 8;
}

/** The array that the subscripts follow. */
export function cellsOf({ name, layout }: ArrayStorage): string {
  return layout === "component" ? `${nameOf(name)}%cells` : nameOf(name);
}

function deferredShape({ layout, extents }: ArrayStorage): string {
  return isRectangular(layout) ? [":", ...extents.map(() => ":")].join(",") : ":";
}

const isContiguous = ({ layout }: ArrayStorage): boolean => layout !== "strided" && layout !== "pointer";

export function declarePointer(array: ArrayStorage, name: string): string {
  return `${typeOf(array.element)}, pointer${isContiguous(array) ? ", contiguous" : ""} :: ${name}(${deferredShape(array)})`;
}

/** The name of the type whose one component, `cells`, points to such an array. */
export function viewOf(array: ArrayStorage): string {
  const rank = deferredShape(array).split(",").length;
  return `${array.element}_${isContiguous(array) ? "view" : "section"}${rank}`;
}

export function declareView(array: ArrayStorage): string {
  return `type(${viewOf(array)}) :: ${nameOf(array.name)}`;
}

/** What is passed for the array by a caller that has a view of it. */
export function fromView({ name, layout }: ArrayStorage): string {
  return layout === "component" ? nameOf(name) : `${nameOf(name)}%cells`;
}

export function declareDummy(array: ArrayStorage, isTarget: boolean): string {
  const { layout, extents } = array;
  const [type, name] = [typeOf(array.element), nameOf(array.name)];
  switch (layout) {
    case "component":
      return declareView(array);
    case "pointer":
      return declarePointer(array, name);
    case "assumed-shape":
    case "strided":
      return `${type}${isTarget ? ", target" : ""} :: ${name}(${deferredShape(array)})`;
    case "flat":
      return `${type} :: ${name}(0:*)`;
    default:
      return `${type} :: ${name}(${["*", ...extents.map(({ text }) => text)].reverse().join(", ")})`;
  }
}

/** Points the array's view to the memory at `pointer`. `shape` has the number of its cells, and then its lengths. */
export function associate(array: ArrayStorage, pointer: string, [count, ...lengths]: readonly string[]): string[] {
  const [cells, shape] = [`${nameOf(array.name)}%cells`, isRectangular(array.layout) ? lengths.toReversed() : [count]];
  if (array.layout !== "strided") return [`call c_f_pointer(${pointer}, ${cells}, [${shape.join(", ")}])`];
  const colons = deferredShape(array);
  return [
    "block",
    `    ${typeOf(array.element)}, pointer :: whole(:,${colons})`,
    `    call c_f_pointer(${pointer}, whole, [2_8, ${shape.join(", ")}])`,
    `    ${cells} => whole(2,${colons})`,
    "end block",
  ];
}
