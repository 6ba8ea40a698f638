import fc from "fast-check";
import { expect, test } from "vitest";
import { Affine, floorDiv, parseAffine } from "../src/index.ts";
import { cubePoints, forAll, hugeCoefficients, linearForms, NAMES, quasiAffineForms } from "./enumeration.ts";

const forms = fc.oneof(quasiAffineForms(), linearForms(hugeCoefficients));
const points = cubePoints(NAMES, 2);
const values = (form: Affine) => points.map((point) => form.evaluate(point));

test("arithmetic commutes with evaluation", () => {
  const divisors = fc.oneof(fc.bigInt(1n, 12n), fc.constant(1n << 63n));
  forAll(fc.tuple(forms, forms, divisors), ([a, b, d]) => {
    const [left, right] = [values(a), values(b)];
    expect(values(a.times(3).minus(b))).toEqual(left.map((value, i) => 3n * value - right[i]));
    expect(values(a.floorDiv(d).plus(1).floorDiv(3))).toEqual(
      left.map((value) => floorDiv(floorDiv(value, d) + 1n, 3n)),
    );
    expect(values(a.ceilDiv(d))).toEqual(left.map((value) => -floorDiv(-value, d)));
    expect(values(a.mod(d))).toEqual(left.map((value) => ((value % d) + d) % d));
    expect(a.plus(b).key).toBe(b.plus(a).key);
  });
});

test("substitution is simultaneous and reaches into floors", () => {
  forAll(fc.tuple(forms, forms, forms), ([form, x, y]) => {
    const expected = points.map((p) => form.evaluate(new Map(p).set("x", x.evaluate(p)).set("y", y.evaluate(p))));
    expect(
      values(
        form.substitute(
          new Map([
            ["x", x],
            ["y", y],
          ]),
        ),
      ),
    ).toEqual(expected);
  });
});

test("printed expressions read back", () => {
  forAll(forms, (form) => expect(parseAffine(`${form}`).key).toBe(form.key), 300);
});

test.each([
  ["floor((8c + 3)/8)", "c"],
  ["(8c + 3) mod 8", "3"],
  ["floor((4x + 2)/8)", "floor(x/2)"],
  ["floor(floor(x/4)/8)", "floor(x/32)"],
  ["floor((n - 1)/32)", "floor((n + 31)/32) - 1"],
  ["ceil(-x/2) + floor(x/2)", "0"],
])("%s is normalized to %s", (text, expected) => {
  expect(`${parseAffine(text)}`).toBe(expected);
});

test("variables inside floors are mentioned but have no coefficient", () => {
  const form = parseAffine("2i + floor((i + n)/4)");
  expect([form.variables(), form.mentions("n"), form.coefficient("n"), form.coefficient("i")]).toEqual([
    ["i", "n"],
    true,
    0n,
    2n,
  ]);
});

test("misuse names its cause", () => {
  expect(() => Affine.variable("x").floorDiv(0)).toThrow("the divisor must be positive");
  expect(() => Affine.variable("x").evaluate(new Map())).toThrow("no value for the variable x");
});
