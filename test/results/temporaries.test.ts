import { expect, test } from "vitest";
import { expectOptimized, settings } from "../support/programs.ts";

const stages = `
  for (int y = 0; y < rows; y++)
    for (int x = 1; x < columns - 1; x++) across[y][x] = image[y][x - 1] + image[y][x] + image[y][x + 1];
  for (int y = 1; y < rows - 1; y++)
    for (int x = 1; x < columns - 1; x++) result[y][x] += across[y - 1][x] - across[y][x] * across[y + 1][x];`;

const program = (body) => `
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  __attribute__((noinline)) void show(float *cells) { printf("%a\\n", cells[1]); }
  __attribute__((noinline)) void blur(int rows, int columns, float image[rows][columns], float result[rows][columns]) {
    float (*across)[columns] = malloc(sizeof(float[rows][columns]));
    ${body}
    free(across);
  }
  __attribute__((optnone)) int main(void) {
    static float image[900 * 1003], result[900 * 1003];
    for (int i = 0; i < 900 * 1003; i++) image[i] = i * 7 % 23;
    blur(900, 1003, (void *)image, (void *)result);
    unsigned hash = 0;
    for (int i = 0; i < 900 * 1003; i++) hash = hash * 31 + (int)result[i];
    printf("%u\\n", hash);
  }`;

async function remarksFor(body, options = ["-polly-loopfusion-greedy"]) {
  const { remarks } = await expectOptimized(program(body), { options, flags: ["-march=x86-64"] });
  return remarks.map(({ message }) => message).join("\n");
}

test("the image between two fused stages shrinks to a few rows", async () => {
  expect(await remarksFor(stages)).toMatch(/fused.*shrank 1 temporary array/);
});

test("threads and verification give the same results", async () => {
  expect(await remarksFor(stages, settings.threaded)).toMatch(/threaded/);
  expect(await remarksFor(stages, ["-polly-loopfusion-greedy", "-hedron-verify"])).not.toMatch(/shrank/);
});

test.each([
  ["is read afterwards", `${stages} printf("%a\\n", across[rows / 2][5]);`],
  ["is passed on", `${stages} show(across[7]);`],
  [
    "has cells that were set before",
    `memset(across, 1, sizeof(float[rows][columns])); puts("set"); ${stages.replace("y = 0", "y = 1")}`,
  ],
  ["outlives one run of the nests", `for (int round = 0; round < rows / 400; round++) { ${stages} puts("round"); }`],
])("an array that %s stays whole", async (_, body) => {
  const remarks = await remarksFor(body);
  expect(remarks).toMatch(/fused/);
  expect(remarks).not.toMatch(/shrank/);
});

test("a long body with scalar temporaries is interchanged whole", async () => {
  const fields = Array.from({ length: 30 }, (_, f) => `out[${f}][j][i] = in[${f % 3}][j][i] * ratio - ${f} * energy;`);
  const source = `
    #include <stdio.h>
    double in[3][500][500], out[30][500][500];
    __attribute__((noinline)) void fluxes(int n) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
          double ratio = 1 / in[0][j][i], energy = in[1][j][i] * ratio + in[2][j][i];
          ${fields.join("\n")}
        }
    }
    __attribute__((optnone)) int main(void) {
      for (int i = 0; i < 3 * 500 * 500; i++) in[i % 3][i / 3 % 500][i / 1500] = i % 19 + 1;
      fluxes(499);
      double sum = 0;
      for (int i = 0; i < 30 * 500 * 500; i++) sum += out[i % 30][i / 30 % 500][i / 15000] * (i % 7);
      printf("%a\\n", sum);
    }`;
  const { remarks } = await expectOptimized(source, { flags: ["-march=x86-64"] });
  expect(remarks.map(({ message }) => message)).toContain("interchanged");
});
