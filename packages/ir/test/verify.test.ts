import { expect, test } from "vitest";
import { parseModule, verify } from "../src/index.ts";

const diamond = (merge: string) =>
  parseModule(`define i32 @f(i1 %c, i32 %x, ptr %p) {
  entry:
    br i1 %c, label %then, label %merge
  then:
    %y = add i32 %x, 1
    br label %merge
  merge:
    ${merge}
    ret i32 %x
  }`);

test("a well-formed function passes", () => {
  expect(() => verify(diamond("%z = phi i32 [ %x, %entry ], [ %y, %then ]"))).not.toThrow();
});

test.each([
  ["%z = add i32 %y, 1", "block '%merge': '%y' does not dominate this use\n  %z = add i32 %y, 1"],
  ["%z = add i32 %z, 1", "'%z' does not dominate this use"],
  ["%z = phi i32 [ %y, %entry ], [ %y, %then ]", "'%y' does not dominate this use"],
  ["%z = phi i32 [ %y, %then ]", "'%entry' has 1 edge(s) here, but the phi has 0"],
  ["%z = phi i32 [ 0, %entry ], [ 0, %then ], [ 0, %merge ]", "'%merge' has 0 edge(s) here"],
  ["%w = add i32 %x, 1\n%z = phi i32 [ 0, %entry ], [ 0, %then ]", "a phi follows another kind of instruction"],
  ["br label %entry\nrest:", "a branch leads to the entry block"],
  ["%z = fadd i32 %x, %x", "wrong types"],
  ["%z = sext i32 %x to i8", "wrong types"],
  ["%z = select i32 %x, i32 0, i32 1", "wrong types"],
  ["store ptr %p, i32 %x", "wrong types"],
  ["%z = getelementptr { i32 }, ptr %p, i64 0, i32 1", "wrong types"],
  ["%z = call i32 (i64) @f(i32 %x)", "wrong types"],
  ["ret i64 0\nrest:", "wrong types"],
])("%j", (merge, message) => {
  expect(() => verify(diamond(merge))).toThrow(message);
});

test.each([
  ["does not end in a terminator", ([, then]) => then.instructions.pop()],
  ["operand 1 is not defined here", ([, then]) => then.instructions.shift()],
  ["the instruction has the wrong parent", ([entry, then]) => entry.instructions.unshift(then.instructions.shift())],
  ["a block is not in the function", (blocks) => blocks.splice(1, 1)],
  ["a terminator is not last", ([, then]) => then.instructions.push({ ...then.instructions[1] })],
])("after a faulty change: %s", (message, change) => {
  const module = diamond("%z = phi i32 [ %x, %entry ], [ %y, %then ]");
  change(module.functions.get("f").blocks);
  expect(() => verify(module)).toThrow(message);
});
