import { type Access, accessKey } from "./expression.ts";
import type { Scop } from "./model.ts";

/**
 * Whether `other` has one value for each cell of `read`, as `weight[k]` has for `x[k][j]`. A packed copy of `read` can
 * then hold their product.
 */
export function attends({ arrays, statements }: Scop, read: Access, other: Access): boolean {
  return (
    accessKey(other) !== accessKey(read) &&
    arrays.some(({ name, storage }) => name === other.array && storage.kind === "memory") &&
    statements.every(({ write }) => write.array !== other.array) &&
    other.subscripts.every((value) => value.isConstant || read.subscripts.some((own) => own.equals(value)))
  );
}
