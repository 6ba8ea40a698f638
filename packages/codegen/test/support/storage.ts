/** Layouts that the text of a model cannot state. */
import { parseAffine } from "@hedron/polyhedra";
import { affineFormula, type Scop } from "@hedron/scop";

export function withStorage(scop: Scop, array: string, storage: object): Scop {
  const arrays = scop.arrays.map((old) =>
    old.name === array ? { ...old, storage: { ...old.storage, ...storage } } : old,
  );
  return { ...scop, arrays };
}

/** The matrix of doubles is reached through the table `NAME_rows`, to which its input now points. */
export function behindRowPointers(scop: Scop, name: string): Scop {
  const [zero, eight] = ["0", "8"].map((text) => affineFormula(parseAffine(text)));
  const storage = { kind: "memory", base: { kind: "input", name }, offset: zero, strides: [eight], alignment: 8 };
  const table = { name: `${name}_rows`, rank: 1, cellBytes: 8, storage };
  const rows = { base: { kind: "rows", table: table.name }, strides: [zero, eight] };
  return withStorage({ ...scop, arrays: [...scop.arrays, table] } as Scop, name, rows);
}

export function withTemporaries(scop: Scop, names: string[]): Scop {
  const typeOf = (name: string) => scop.statements.find(({ write }) => write.array === name)?.value.type;
  const arrays = scop.arrays.map((array) =>
    names.includes(array.name) ? { ...array, storage: { kind: "temporary", type: typeOf(array.name) } } : array,
  );
  return { ...scop, arrays } as Scop;
}
