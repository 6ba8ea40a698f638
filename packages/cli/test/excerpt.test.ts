import { expect, test } from "vitest";
import { excerptAt } from "../src/explain/excerpt.ts";

test.each([
  ["without braces", "  for (;;)\n    for (;;)\n      f();", "\n\n  g();"],
  ["with braces", "  for (;;) {\n    f();\n\n#if A\n    g();\n#endif\n  }", "\n  for (;;) {\n  }"],
  ["with braces on their own lines", "for (;;)\n{\n\tf();\n}", "\n}"],
  ["with heads that are not indented", "  for (;;)\n  for (;;)\n    f();", "\n}"],
  ["on one line", "  for (;;) f();", "\n  for (;;) g();"],
  ["in Fortran", "  do j = 1, n\n    a(j) = 0\n  end do", "\n  do j = 1, n"],
])("a nest %s ends where its text does", (_, nest, rest) => {
  expect(excerptAt(`before\n${nest}${rest}`, 2)).toEqual(nest.split("\n"));
});
