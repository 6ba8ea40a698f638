import fc from "fast-check";
import { expect, test } from "vitest";
import { flatMap } from "../src/server/flat-map.ts";

test("it gives what the built-in method does, with holes, nesting and a receiver", () => {
  const leaf = fc.constantFrom(undefined, null, 0, "ab", { length: 1 }, [[1]]);
  const items = fc.sparseArray(fc.oneof(leaf, fc.sparseArray(leaf, { maxLength: 4 })), { maxLength: 6 });
  function change(item, index, all) {
    return index % 3 === 2 ? [this, item, all.length] : item;
  }
  fc.assert(
    fc.property(items, fc.constantFrom(undefined, "receiver"), (array, receiver) => {
      expect(flatMap.call(array, change, receiver)).toStrictEqual(array.flatMap(change, receiver));
    }),
    { seed: 1 },
  );
});

test("a subclass stays one", () => {
  class Row extends Array {}
  expect(flatMap.call(Row.of(1), (item) => [item, item])).toStrictEqual(Row.of(1, 1));
});
