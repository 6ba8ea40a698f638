import { i64, integerType } from "@hedron/ir";
import { parseAffine, parseConditions } from "@hedron/polyhedra";
import { type Assumption, affineFormula, parseScop, type Scop } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { freestanding, kernelText, runWithDriver } from "./support/native.ts";
import { behindRowPointers, withStorage, withTemporaries } from "./support/storage.ts";
import { band, local, sequence } from "./support/trees.ts";

const disjoint = (a: string, b: string): Assumption => ({ kind: "disjoint", arrays: [a, b], reason: "" });
const oneToOne = (array: string): Assumption => ({ kind: "oneToOne", array, reason: "" });
const holds = (text: string): Assumption => ({
  kind: "holds",
  test: { kind: "within", set: parseConditions(text) },
  reason: "",
});

/** Checks each call, which names the inputs in the given order, against whether the new code should run. */
function expectVerdicts(scop: Scop, order: string, setUp: string, calls: Record<string, boolean>, build = {}) {
  const names = order.split(", ");
  const inputs = scop.inputs.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
  const types = inputs
    .filter(({ source }) => source.kind === "host")
    .map(({ type }) => ({ ptr: "void *", i32: "int", i64: "long" })[type.text]);
  const driver = `bool kernel(${types});
    int main(void) {
      ${setUp}
      ${Object.keys(calls)
        .map((call) => `printf("%d", kernel(${call}));`)
        .join("\n")}
    }`;
  const { stdout } = runWithDriver(kernelText({ ...scop, inputs }, build), driver);
  expect(Object.fromEntries(Object.keys(calls).map((call, index) => [call, stdout[index] === "1"]))).toEqual(calls);
}

test("arrays are apart exactly up to the cells that are touched", () => {
  const scop = parseScop("for (i = 0; i < n; i++) { if (m > 0) B[i] = A[i + 1]; if (i < m) C[i] = A[i + 20]; }");
  expectVerdicts({ ...scop, assumptions: [disjoint("A", "B")] }, "n, m, A, B, C", "double x[100], y[9];", {
    "8, 1, x + 10, x + 3, y": true,
    "8, 1, x + 10, x + 4, y": false,
    "8, 1, x + 10, x + 30, y": false,
    "8, 1, x + 10, x + 31, y": true,
    "8, 2, x + 10, x + 31, y": false,
    "8, 0, x, x, y": true,
    "0, 1, x, x, y": true,
    "-5, 1, 0, 0, 0": true,
  });
});

test("the cells of an idle write count as touched", () => {
  const model = parseScop("for (i = 0; i < n; i++) { A[i] = A[i]; B[i] = 0; }");
  const [idle, running] = model.statements;
  const scop = { ...model, statements: [running], idleWrites: [idle], assumptions: [disjoint("A", "B")] };
  expectVerdicts(scop, "n, A, B", "double x[16];", { "8, x, x + 8": true, "8, x, x + 7": false });
});

describe("strides that are known only at run time", () => {
  const model = parseScop("for (i = 0; i < n; i++) for (j = 0; j < m; j++) if (s + t < 999) A[i][j] = B[j];");
  const scop = withStorage(model, "A", { strides: ["8s", "8t"].map((text) => affineFormula(parseAffine(text))) });

  test("must keep cells apart, whatever their signs and order", () => {
    expectVerdicts(
      { ...scop, assumptions: [oneToOne("A")] },
      "n, m, s, t, A, B",
      "double x[200], y[9], *a = x + 100;",
      {
        "3, 4, 4, 1, a, y": true,
        "3, 4, 3, 1, a, y": false,
        "3, 4, -4, 1, a, y": true,
        "3, 4, -3, -1, a, y": false,
        "3, 4, 1, 3, a, y": true,
        "3, 4, 1, -2, a, y": false,
        "3, 4, 0, 1, a, y": false,
        "1, 4, 0, 1, a, y": true,
        "3, 1, 1, 0, a, y": true,
        "3, 4, 2, 2, a, y": false,
        "0, 4, 0, 0, a, y": true,
        "2147483647, 2147483647, -2147483647 - 1, -2147483647 - 1, a, y": false,
      },
    );
  });

  test("reach below the base when negative", () => {
    expectVerdicts({ ...scop, assumptions: [disjoint("A", "B")] }, "n, m, s, t, A, B", "double x[200], *a = x + 100;", {
      "3, 4, -10, 1, a, a + 4": true,
      "3, 4, -10, 1, a, a + 3": false,
      "3, 4, -10, 1, a, a - 23": false,
      "3, 4, -10, 1, a, a - 24": true,
      "2147483647, 2, -2147483647 - 1, 1, a, a + 50": false,
    });
  });
});

test("a 64-bit parameter is tested against a safe range, as signed or unsigned", () => {
  const model = parseScop("for (i = m; i < m + 2; i++) if (n > 5) A[i - m] = 1;");
  const scop = {
    ...model,
    inputs: model.inputs.map((input) => (input.name === "A" ? input : { ...input, type: i64 })),
    parameters: model.parameters.map((parameter) => ({ ...parameter, signed: parameter.name === "m" })),
  };
  expectVerdicts(scop, "m, n, A", "double x[2];", {
    "-(1L << 40), 1L << 40, x": true,
    "INT64_MAX - 2, 6, x": false,
    "INT64_MIN, 6, x": false,
    "0, -1, x": false,
  });
});

test("an assumption is evaluated without overflow", () => {
  const scop = parseScop("for (i = 0; i < 2; i++) if (n != m) A[i] = 1;");
  const [n, m] = ["n", "m"].map((name) => affineFormula(parseAffine(name)));
  const left = { kind: "product", operands: [n, m, n, m] } as const;
  const test = { kind: "atMost", left, right: affineFormula(parseAffine("1000")) } as const;
  expectVerdicts({ ...scop, assumptions: [{ kind: "holds", test, reason: "" }] }, "n, m, A", "double x[2];", {
    "-5, 6, x": true,
    "6, 6, x": false,
    "65536, 65536, x": false,
    "-2147483647 - 1, 1 << 30, x": false,
  });
});

test("an input is loaded only when allowed, after the tests that can come first, and counts as a read", () => {
  const model = parseScop("int size[1];\n for (i = 0; i < n; i++) for (j = 0; j < m; j++) A[j] = size[0];");
  const value = {
    kind: "read",
    type: integerType(32),
    access: { array: "size", subscripts: [parseAffine("1")] },
  } as const;
  const source = { kind: "computed", value, when: parseConditions("n > 0") } as const;
  const scop = {
    ...model,
    inputs: model.inputs.map((input) => (input.name === "m" ? { ...input, source } : input)),
    assumptions: [holds("n < 50 and m < 4"), disjoint("A", "size")],
  };
  expectVerdicts(scop, "n, A, size, m", "double x[9]; int three[] = {0, 3}, four[] = {0, 4}, both[9] = {0, 1};", {
    "0, x, 0": true,
    "50, x, 0": false,
    "1, x, three": true,
    "1, x, four": false,
    "1, both + 1, both": false,
    "1, both + 2, both": true,
  });
});

test("an indirect read is bounded by its reach", () => {
  const model = parseScop("long at[n];\n for (i = 0; i < n; i++) { S: B[i] = A[0]; T: at[i] = at[i]; }");
  const [{ value: direct }, { value: bytes }] = model.statements;
  const reach = { least: parseAffine("-8"), greatest: parseAffine("8n") };
  const value = { kind: "indirectRead", type: direct.type, array: "A", operands: [bytes], reach } as const;
  const scop = { ...model, statements: [{ ...model.statements[0], value }], assumptions: [disjoint("A", "B")] };
  const setUp = "double x[20] = {[9] = 5, [12] = 7}, *a = x + 10; long at[] = {16, -8};";
  expectVerdicts(scop, "n, A, B, at", setUp, {
    "2, a, a + 2, at": false,
    "2, a, a - 2, at": false,
    "2, a, a + 3, at": true,
    "2, a, a[3] == 7 && a[4] == 5 ? a - 3 : a, at": true,
  });
});

describe("rows behind pointers", () => {
  const model = parseScop("for (i = 0; i < n; i++) for (j = 0; j <= i; j++) A[i][j] = B[i][j] + x[j];");
  const scop = {
    ...["A", "B"].reduce(behindRowPointers, model),
    assumptions: [oneToOne("A"), disjoint("A", "B"), disjoint("A", "x"), disjoint("A", "A_rows")],
  };
  const setUp = `double m[400] = {0}, *x = m + 390;
    #define ROWS(a, b, c, d) (double *[]){m + a, m + b, m + c, m + d}
    double *wide[60], *other[60], *big = calloc(120 * 60, 8), y[60];
    for (int i = 0; i < 60; i++) wide[i] = big + i * 77 % 120 * 60, other[i] = big + (i + 60) * 77 % 120 * 60;`;

  test("may lie in any order, and interleave, as long as those written overlap nothing", () => {
    expectVerdicts(scop, "n, A, B, x", setUp, {
      "4, ROWS(0, 1, 3, 6), ROWS(10, 20, 30, 40), x": true,
      "4, ROWS(0, 1, 3, 5), ROWS(10, 20, 30, 40), x": false,
      "4, ROWS(30, 20, 10, 0), ROWS(50, 50, 50, 50), x": true,
      "4, ROWS(20, 60, 0, 40), ROWS(10, 10, 11, 50), x": true,
      "4, ROWS(20, 60, 0, 40), ROWS(10, 10, 11, 57), x": false,
      "4, ROWS(20, 60, 20, 40), ROWS(70, 80, 90, 100), x": false,
      "4, ROWS(20, 60, 0, 40), ROWS(70, 80, 90, 100), m + 16": true,
      "4, ROWS(20, 60, 0, 40), ROWS(70, 80, 90, 100), m + 17": false,
      "0, 0, 0, 0": true,
      "60, wide, other, y": true,
      "60, wide, (other[31] = wide[17] + 17, other), y": false,
      "2, (m[102] = 3, m[390] = 0.5, m[391] = 4, ROWS(0, 1, 0, 0)), ROWS(100, 101, 0, 0), x": true,
      "2, ROWS(0, 1, 0, 0), ROWS(100, 101, 0, 0), m[0] == 0.5 && m[2] == 7 ? x : m": true,
    });
  });

  test("are not sorted in freestanding code", () => {
    const calls = {
      "4, ROWS(0, 1, 3, 6), ROWS(10, 20, 30, 40), x": true,
      "4, ROWS(20, 60, 0, 40), ROWS(10, 10, 11, 50), x": false,
    };
    expectVerdicts(scop, "n, A, B, x", setUp, calls, { target: freestanding });
  });
});

describe("scratch memory", () => {
  const source = "for (i = 0; i < 3; i++) S: T[i] = A[i];\n for (i = 0; i < 3; i++) if (n > 2) U: A[i] = T[2 - i];";
  const scop = withTemporaries(parseScop(source), ["T"]);
  const tree = (extent: string | number) =>
    local("T", [["a0", extent]], sequence(band(["i0"], "S"), band(["i0"], "U")));

  test("that cannot be had takes the fallback and leaves errno alone", () => {
    const driver = `bool kernel(int, void *, double *);
      #include <sys/resource.h>
      static void run(int n) {
        double a[] = {1, 2, 3};
        errno = 77;
        bool ran = kernel(n, 0, a);
        printf("%d %d %g, ", ran, errno, a[0]);
      }
      int main(void) { run(3); run(1 << 28); setrlimit(RLIMIT_AS, &(struct rlimit){0, 0}); run(1 << 20); }`;
    const { stdout } = runWithDriver(kernelText(scop, { tree: tree("n") }), driver);
    expect(stdout).toBe("1 77 3, 0 77 1, 0 77 1, ");
  });

  test("is on the stack only if small, and freestanding code has no other", () => {
    expect(kernelText(scop, { tree: tree(512), target: freestanding })).not.toContain("scratch_acquire");
    expect(kernelText(scop, { tree: tree(513) })).toContain("scratch_acquire");
    expect(() => kernelText(scop, { tree: tree(513), target: freestanding })).toThrow("scratch memory");
  });
});

test("the trace counts both paths, and prints a line for each nest and for each test that failed", () => {
  const scop = {
    ...parseScop("for (i = 0; i < n; i++) A[i] = 1;"),
    assumptions: [
      { ...holds("n >= 2"), reason: "n is 100% fine" },
      { ...holds("n <= 9"), reason: "n is small" },
    ],
  };
  const driver =
    "bool kernel(int, double *); int main(void) { double a[4]; for (int n = 0; n < 5; n++) kernel(n, a); }";
  const { stderr } = runWithDriver(kernelText(scop, { trace: ['10%s "é".c:3', "b.c:9"] }), driver);
  expect(stderr).toBe(
    'hedron: 10%s "é".c:3 new=3 fallback=2\nhedron: b.c:9 new=3 fallback=2\nhedron:   2 failed the test that n is 100% fine\n',
  );
});
