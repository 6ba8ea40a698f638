import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout } from "../support/paths.ts";

const product = `void log_cell(double);
void multiply(int size, int depth, const double *left, const double *right, double *result) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) {
      double sum = 0;
      for (int k = 0; k < depth; k++) sum += left[i * depth + k] * right[k * size + j];
      result[i * size + j] = sum > LEAST ? sum : LEAST;
    }
}
void show(int size, double *cells) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) log_cell(cells[i * size + j]);
}
`;
const forced = "-polly-process-unprofitable";

test("a source gets its lines, its own names, the new loops, the conditions and the obstacles", () =>
  inFolder({ "product.cpp": product }, async ({ hedron, folder }) => {
    const { status, stdout, stderr } = await hedron(["explain", "product.cpp", forced, "--", "-DLEAST=0.5"]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(stdout).toMatch(/^product.cpp:3: transformed: .*\n {5}3 \| {3}for \(int i = 0; i < size; i\+\+\)\n/);
    expect(stdout).toContain("     8 |     }\n  New loops:\n");
    expect(stdout).toMatch(/ = .*left(_packed)?\[.* \* right(_packed)?\[/);
    expect(stdout).toMatch(/result\[.* = .* > 0.5 \? .* : 0.5;/);
    expect(stdout).toMatch(/for \(c\d = .*depth/);
    expect(stdout).toContain("- left and result do not overlap\n");
    expect(stdout).toContain("product.cpp:11: left alone: at line 12, a call may have side effects (log_cell);");
    expect(stdout).toMatch(
      /Transformed 1 of 2 nests.\nWhat stopped the others:\n {2}1 {2}a call may have side effects;/,
    );
    expect(stdout).not.toMatch(/%|fmuladd|fcmp|select|\b(A|n)(_\d+)?\b|\bS\d/);
    expect(readdirSync(folder)).toEqual(["product.cpp"]);
  }));

test("an inlined nest keeps its own names for arrays, and globals and members theirs", () => {
  const source = `struct image { float *pixels; };
static float weights[500][500];
static void blend(int n, struct image *out, const float *in) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) out->pixels[i * n + j] = weights[i][j] += in[i * n + j];
}
float *load(void);
void run(int n, struct image *out) { float *loaded = load(); blend(n, out, loaded); }
`;
  return inFolder({ "blend.c": source }, async ({ hedron }) => {
    const [nest] = JSON.parse((await hedron(["explain", "--json", forced, "blend.c"])).stdout).nests;
    for (const array of ["out->pixels", "weights", "in"]) expect(nest.transformation.loops).toContain(` ${array}[`);
  });
});

test("a member that bounds a loop keeps its name", () => {
  const source = `struct image { int height, width; float *pixels; };
void sum_down(struct image *image) {
  for (int x = 0; x < image->width; x++)
    for (int y = 1; y < image->height; y++) image->pixels[y * 4000 + x] += image->pixels[y * 4000 - 4000 + x];
}
`;
  return inFolder({ "sum.c": source }, async ({ hedron }) => {
    const { nests } = JSON.parse((await hedron(["explain", "--json", "-polly-tile-sizes=16,16", "sum.c"])).stdout);
    for (const bound of ["image->width", "image->height"]) expect(nests[0].transformation.loops).toContain(bound);
  });
});

test("the array that receives a sum has the nest's name for it, not that of its allocator", () =>
  inFolder({}, async ({ hedron }) => {
    const example = inCheckout("examples/matrix-product.c");
    const { nests } = JSON.parse((await hedron(["explain", "--json", forced, example])).stdout);
    const { loops } = nests.find(({ file }) => file.endsWith("product.c")).transformation;
    expect(loops).toContain(" c[");
    expect(loops).not.toContain("cells");
  }));

test("a compilation database, here with a byte-order mark, is explained with each entry's flags, and its outputs are left alone", () =>
  inFolder({ "a.c": product, "b.c": "not C", "c.c": product, flags: "-DLEAST=1" }, async ({ hedron, folder }) => {
    const entries = [
      {
        directory: folder,
        file: "a.c",
        command: `ccache cc -O2 @flags ${forced} -flto=thin -MD -MF a.d -o a.o -c a.c`,
      },
      { directory: folder, file: "b.c", arguments: ["cc", "-O3", "-c", "b.c"] },
      { directory: folder, file: "c.c", arguments: ["cc", "-c", "c.c"] },
    ];
    writeFileSync(join(folder, "compile_commands.json"), `\uFEFF${JSON.stringify(entries)}\r\n`);
    const before = readdirSync(folder);
    const { status, stdout, stderr } = await hedron(["explain", "--json", "."]);
    expect(JSON.parse(stdout)).toMatchObject({
      version: 1,
      nests: [
        { file: "a.c", line: 3, transformation: { lines: [3] } },
        { file: "a.c", line: 11, source: product.split("\n").slice(10, 12) },
      ],
      obstacles: [{ cause: "a call may have side effects", nests: 1 }],
      problems: [
        { file: "b.c", message: expect.stringContaining("b.c:1:1: error") },
        { file: "c.c", message: expect.stringContaining("compiled at -O0") },
      ],
    });
    expect(stderr).toContain("hedron: error: cannot explain b.c");
    expect(status).toBe(1);
    expect(readdirSync(folder)).toEqual(before);
  }));

test.each([
  ["absent.c", /cannot read absent.c: no such file/],
  ["cut.json", /cut.json is not a compilation database: .*JSON/],
  ["other.json", /other.json is not a compilation database: it must list entries/],
])("%s is refused with one message", (file, message) =>
  inFolder({ "cut.json": "[{", "other.json": '[{"file": 1}]' }, async ({ hedron }) => {
    expect(await hedron(["explain", file])).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
  }),
);

test("the page draws the domain and its dependences, and keeps source text as text", () => {
  const source = `void sweep(int n, double (*cells)[1000]) {
  for (int i = 1; i < n; i++) /* </pre><script>alert(1)</script> */
    for (int j = 1; j <= i; j++) cells[i][j] = cells[i - 1][j] / cells[i][j - 1];
}
`;
  return inFolder({ "sweep.c": source }, async ({ hedron, folder }) => {
    const { stdout } = await hedron(["explain", "--json", "--html", "page.html", forced, "sweep.c"]);
    const { points, arrows } = JSON.parse(stdout).nests[0].transformation.picture;
    expect(points.length).toBeGreaterThanOrEqual(55);
    expect(points.filter(({ row, column }) => column > row)).toEqual([]);
    const distances = arrows.map(([row, column, toRow, toColumn]) => `${toRow - row},${toColumn - column}`);
    expect(new Set(distances)).toEqual(new Set(["1,0", "0,1"]));
    const page = readFileSync(join(folder, "page.html"), "utf8");
    expect(page.match(/<circle/g)).toHaveLength(points.length);
    expect(page).toContain("&#60;script&#62;alert(1)");
    expect(page).not.toMatch(/<script|src=|href=/);
    const { stderr } = await hedron(["explain", "--html", "absent/page.html", "sweep.c"]);
    expect(stderr).toBe("hedron: error: cannot write absent/page.html: no such file or directory\n");
  });
});

test("no condition follows from the others, and no branch has equal arms", () =>
  inFolder({ "square.c": product.replace("int depth, ", "").replaceAll("depth", "size") }, async ({ hedron }) => {
    const { stdout } = await hedron([
      "explain",
      "--json",
      "square.c",
      "--",
      "-DLEAST=0",
      "--target=x86_64-linux-gnu",
      "-march=znver4",
    ]);
    const { loops, conditions } = JSON.parse(stdout).nests[0].transformation;
    expect(conditions.flatMap(({ test }) => test ?? [])).toEqual([expect.stringMatching(/^size >= \d+$/)]);
    const tiles = loops.match(/in registers.*/g);
    expect(tiles).toEqual([expect.not.stringContaining("where"), expect.stringContaining("where")]);
  }));

test("a size that was inlined from another function has the nest's name for it", () => {
  const source = `long source(void);
static long checked(void) { long other = source(); return other; }
void sum_down(float (*cells)[500]) {
  long height = checked();
  for (long x = 0; x < 500; x++)
    for (long y = 1; y < height; y++) cells[y][x] += cells[y - 1][x];
}
`;
  return inFolder({ "sum.c": source }, async ({ hedron }) => {
    const { loops } = JSON.parse((await hedron(["explain", "--json", "sum.c"])).stdout).nests[0].transformation;
    expect(loops).toContain("height");
    expect(loops).not.toContain("other");
  });
});

test("explain shows a device's grid and copies, in the source's names", () =>
  inFolder(
    {
      "k.c": `void scale(int n, double x, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[i * n + j] = x * from[i * n + j];
}`,
    },
    async ({ hedron }) => {
      const { stdout } = await hedron(["explain", "-polly-target=gpu", "k.c"]);
      expect(stdout).toMatch(
        /On the device:\s+copy_to_device\(from\);\s+launch \(blocks of 32×8×1\)\s+grid_y for .*\s+grid_x for .*\s+to\[c0\]\[c1\] = .*\s+copy_back\(to\);/,
      );
      expect(stdout).not.toContain("New loops");
    },
  ));
