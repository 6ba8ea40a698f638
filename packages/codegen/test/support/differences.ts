/** Compares a kernel with its source as plain C, bit by bit. */
import { parseScop } from "@hedron/scop";
import { type Build, kernelText, runWithDriver } from "./native.ts";
import { withTemporaries } from "./storage.ts";

const prelude = `
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define fma multiplyAdd
static double multiplyAdd(double a, double b, double c) {
#pragma STDC FP_CONTRACT ON
  return a * b + c;
}
/* Memory that ends at, or else starts after, a page that faults. */
static void *fenced(long bytes, bool atEnd) {
  long page = 65536, rounded = (bytes + page - 1) / page * page;
  char *start = (char *)mmap(0, rounded + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
  mprotect(start, rounded, PROT_READ | PROT_WRITE);
  return atEnd ? start + rounded - bytes : start;
}
static unsigned seed;
static double draw(bool whole) {
  seed = seed * 1664525 + 1013904223;
  return whole ? (int)(seed >> 16) % 19 - 9 : (seed >> 8) / 8388608.0 - 0.9;
}
`;

export interface Comparison extends Build {
  /** The arrays that are the model's own temporaries. */
  temporaries?: string[];
}

/**
 * Runs `source` as plain C and as a kernel, for each set of parameters, with its arrays against unmapped pages.
 * Every array is declared, one type to a line. Gives the complaints: a difference in bits or in errno, or a fallback.
 */
export function differences(source: string, sizes: Record<string, number>[], comparison: Comparison = {}): string[] {
  const { temporaries = [] } = comparison;
  const scop = withTemporaries(parseScop(source), temporaries);
  const declaration = /^\s*(double|float|int|short|char|long) (.*);$/gm;
  const arrays = [...source.matchAll(declaration)].flatMap(([, type, list]) =>
    [...list.matchAll(/(\w+)((?:\[[^\]]+\])*)/g)].map(([, name, extents]) => ({ type, name, extents })),
  );
  const shared = arrays.filter(({ name, extents }) => extents !== "" && !temporaries.includes(name));
  const scalars = scop.inputs.filter(({ type }) => type.kind === "float");
  const parameters = scop.parameters.map(({ name }) => name);
  const cTypes = { ptr: "void *", i32: "int", double: "double", float: "float" };
  const cells = (extents: string) => extents.replace(/\[(.*?)\]/g, "max($1, 0) * ").concat("1L");
  const own = arrays.filter(({ name }) =>
    scop.arrays.some((array) => array.name === name && array.storage.kind === "temporary"),
  );
  const driver = `${prelude}
    bool kernel(${scop.inputs.map(({ type }) => cTypes[type.text]).join()});
    ${scalars.map(({ name, type }, index) => `static const ${type.text} ${name} = 1.3 + ${index};`).join("\n")}
    static void plain(${[...parameters.map((name) => `int ${name}`), ...shared.map(({ type, name, extents }) => `${type} ${name}${extents}`)]}) {
      int i, j, k, l, t;
      ${own.map(({ type, name, extents }) => `${type} ${name}${extents.replace(/\[(.*?)\]/g, "[max($1, 1)]")};`).join("\n")}
      ${source.replace(declaration, "")}
    }
    static void compare(${["const char *label", "bool atEnd", ...parameters.map((name) => `int ${name}`)]}) {
      ${shared
        .map(
          ({ type, name, extents }) => `
          long ${name}_cells = ${cells(extents)};
          ${type} *${name} = fenced(${name}_cells * sizeof(${type}), atEnd), *${name}_plain = malloc(${name}_cells * sizeof(${type}) + 1);
          for (long cell = 0; cell < ${name}_cells; cell++) ${name}[cell] = ${name}_plain[cell] = draw(${+!/double|float/.test(type)});`,
        )
        .join("")}
      errno = 0;
      plain(${[...parameters, ...shared.map(({ name }) => `(void *)${name}_plain`)]});
      int expected = errno;
      errno = 0;
      if (!kernel(${scop.inputs.map(({ name }) => (temporaries.includes(name) ? 0 : name))})) printf("%s: fallback\\n", label);
      if (errno != expected) printf("%s: errno differs\\n", label);
      ${shared
        .map(
          ({ name }) => `
          for (long cell = 0; cell < ${name}_cells; cell++)
            if (memcmp(${name} + cell, ${name}_plain + cell, sizeof *${name}) && (${name}[cell] == ${name}[cell] || ${name}_plain[cell] == ${name}_plain[cell])) {
              printf("%s: ${name} differs at %ld\\n", label, cell);
              break;
            }`,
        )
        .join("")}
    }
    int main(void) {
      for (int atEnd = 0; atEnd < 2; atEnd++) {
        ${sizes.map((size) => `compare(${[`"${parameters.map((name) => `${name}=${size[name]}`).join(" ")}"`, "atEnd", ...parameters.map((name) => size[name])]});`).join("\n")}
      }
    }`;
  return runWithDriver(kernelText(scop, comparison), driver).stdout.split("\n").filter(Boolean);
}

/** Every combination of the given values. */
export function grid(values: Record<string, number[]>): Record<string, number>[] {
  return Object.entries(values).reduce<Record<string, number>[]>(
    (sizes, [name, choices]) => sizes.flatMap((size) => choices.map((value) => ({ ...size, [name]: value }))),
    [{}],
  );
}
