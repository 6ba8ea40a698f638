/** V8's own `flatMap` calls into its runtime for each element, which took a twelfth of Node's time in a compile. */

const builtIn = Array.prototype.flatMap;

type Change = (item: unknown, index: number, all: unknown[]) => unknown;

/** `Array.prototype.flatMap`, in plain loops. Users' plugins get it too, so it skips holes and heeds subclasses. */
export function flatMap(this: unknown[], change: Change, receiver?: unknown): unknown[] {
  if (this.constructor !== Array) return builtIn.call(this, change, receiver);
  const result: unknown[] = [];
  for (let i = 0, end = this.length; i < end; i++) {
    const item = this[i];
    if (item === undefined && !(i in this)) continue;
    const part = receiver === undefined ? change(item, i, this) : change.call(receiver, item, i, this);
    if (!Array.isArray(part)) {
      result.push(part);
      continue;
    }
    for (let j = 0; j < part.length; j++) {
      const element: unknown = part[j];
      if (element !== undefined || j in part) result.push(element);
    }
  }
  return result;
}
