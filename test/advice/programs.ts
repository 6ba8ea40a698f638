/** Puts many small nests into one program, runs it, and tells what became of each. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Remark, type TraceCount, withScratchFolder } from "@hedron/cli";
import { type RunOptions, runWithHedron } from "../support/programs.ts";

export type Language = "c" | "c++" | "fortran";

/** The body of a function of the size `n`, the n×n reals `a` and `b`, and the n×n integers `k`, which are below 8. */
export interface Variant extends RunOptions {
  /** `@` stands in front of the loop in question, unless that starts the body. */
  readonly body: string;
  /** Those of a Fortran subroutine, or the parameters after `n` of another function. */
  readonly arrays?: string;
}

export interface Fate {
  /** Those of the loop in question. */
  readonly remarks: readonly Remark[];
  readonly trace: readonly TraceCount[];
  /** A hash of `a` after the call. */
  readonly result: string;
}

interface Template {
  readonly extension: string;
  readonly head: string;
  /** Text of one line, which the body follows. */
  open(name: string, arrays?: string): string;
  readonly close: string;
  main(names: readonly string[]): string;
}

/** Weak functions stand for those of another file. */
const c: Template = {
  extension: "c",
  head: `#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define WEAK __attribute__((weak))
WEAK void note(const void *p) {}
WEAK double twice(double x) { return 2 * x; }
WEAK __attribute__((const)) double twice_const(double x) { return 2 * x; }
static inline __attribute__((always_inline)) double twice_inline(double x) { return 2 * x; }
double (*twice_pointer)(double) = twice;
WEAK FILE *sink;`,
  open: (name, arrays = "double *a, double *b, int *k") => `WEAK void ${name}(long n, ${arrays}) {`,
  close: "}",
  main: (names) => `enum { size = 200 };
double a[size * size], b[size * size];
int k[size * size];
__attribute__((optnone)) int main(void) {
  void (*all[])(long, double *, double *, int *) = {${names}};
  sink = fopen("sink", "w");
  for (int f = 0; f < ${names.length}; f++) {
    for (int i = 0; i < size * size; i++) a[i] = i % 13, b[i] = i % 11 + 1, k[i] = i % 7 + 1;
    all[f](size, a, b, k);
    double hash = 0;
    for (int i = 0; i < size * size; i++) hash += a[i] * (i % 101 + 1);
    printf("%a\\n", hash);
  }
}`,
};

const explicitShape = "real(8) :: a(n, n), b(n, n); integer :: k(n, n)";

/** The C library's `tolower` stands for a function of another file. Pointers keep the calls from inlining. */
const fortran: Template = {
  extension: "f90",
  head: `module nests
interface
integer function tolower(x) bind(c); integer, value :: x; end function
end interface
contains
real(8) function element(n, x, i, j); real(8), intent(in) :: x(n, n); element = x(i, j); end function`,
  open: (name, arrays = explicitShape) => `subroutine ${name}(n, a, b, k); ${arrays}`,
  close: "end subroutine",
  main: (names) => `end module
module calls
use nests
${names.map((name) => `procedure(${name}), pointer :: to_${name} => ${name}`).join("\n")}
end module
program main
use calls
integer, parameter :: n = 200
real(8), pointer, contiguous :: a(:, :), b(:, :)
integer, pointer, contiguous :: k(:, :)
allocate (a(n, n), b(n, n), k(n, n))
open (10, file="sink")
${names.map((name) => `call fill; call to_${name}(n, a, b, k); call show`).join("\n")}
contains
subroutine fill
do i = 0, n * n - 1
a(mod(i, n) + 1, i / n + 1) = mod(i, 13); b(mod(i, n) + 1, i / n + 1) = mod(i, 11) + 1
k(mod(i, n) + 1, i / n + 1) = mod(i, 7) + 1
end do
end subroutine
subroutine show
print *, sum([(a(mod(i, n) + 1, i / n + 1) * (mod(i, 101) + 1), i = 0, n * n - 1)])
end subroutine
end program`,
};

const templates: Record<Language, Template> = {
  c,
  "c++": { ...c, extension: "cpp", head: `#include <complex>\n#include <vector>\n${c.head}` },
  fortran,
};

/** The variants must agree in their flags and options. */
export function fatesOf(language: Language, variants: readonly Variant[]): Promise<Fate[]> {
  const { extension, head, open, close, main } = templates[language];
  const names = variants.map((_, at) => `nest${at}`);
  const lines = head.split("\n");
  const marked = variants.map(({ body, arrays }, at) => {
    lines.push(open(names[at], arrays));
    const line = lines.length + body.slice(0, Math.max(0, body.indexOf("@"))).split("\n").length;
    lines.push(...body.replace("@", "").split("\n"), close);
    return line;
  });
  return withScratchFolder(async (folder) => {
    const path = join(folder, `nests.${extension}`);
    writeFileSync(path, `${lines.join("\n")}\n${main(names)}\n`);
    const { remarks, trace, output } = await runWithHedron({ path }, variants[0]);
    const results = output.trim().split("\n");
    return marked.map((line, at) => {
      const isHere = (report: Remark | TraceCount) =>
        report.line === line && report.file.endsWith(`nests.${extension}`);
      return { remarks: remarks.filter(isHere), trace: trace.filter(isHere), result: results[at].trim() };
    });
  });
}
