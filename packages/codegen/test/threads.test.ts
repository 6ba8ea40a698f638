import { parseConditions } from "@hedron/polyhedra";
import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { freestanding, kernelText, runWithDriver } from "./support/native.ts";
import { band, local, packedProduct, sequence, threaded } from "./support/trees.ts";

test.each(["static", "dynamic", "stealing"] as const)("%s sharing, with a shared and a private pack", (threads) => {
  const source = `
    double A[n][p], B[p][m], C[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m && j <= i; j++) for (k = 0; k < p; k++) S: C[i][j] += A[i][k] * B[k][j];`;
  const tree = packedProduct({ rows: 2, columns: 4, lanes: 2, rowTiles: 3, columnTiles: 4, depth: 100, threads });
  const sizes = grid({ n: [0, 5, 13, 700], m: [1, 37], p: [3, 130] });
  expect(differences(source, sizes, { tree, threadCount: 3 })).toEqual([]);
});

test("scalars that are private, read by all, or written by one", () => {
  const source = `
    double A[m][n], B[m], scale, own, last;
    for (t = 0; t < m; t++) {
      R: scale = B[t];
      for (i = 0; i < n; i++) {
        S: own = A[t][i] * scale;
        T: A[t][i] = own * own;
        if (i == n - 1) U: last = own;
      }
      if (n > 0) V: B[t] = last;
    }`;
  const tree = band(["i0"], sequence("R", band([threaded("i1")], local("own", [], sequence("S", "T", "U"))), "V"));
  expect(differences(source, grid({ n: [0, 1, 2, 50], m: [0, 3] }), { tree, threadCount: 3 })).toEqual([]);
});

const scop = parseScop("for (i = 0; i < n; i++) S: A[i] = log(A[i]) / 3.0;");
const when = { kind: "within", set: parseConditions("n >= 10") } as const;
const tree = band([["i0", { independent: true, threads: { when, balance: "static" } }]], "S");

/** `log` is replaced by a function that notes which threads call it. */
function run(main: string): string {
  const driver = `bool kernel(int, double *);
    int omp_get_thread_num(void);
    void GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
    static _Atomic int callers;
    static double a[768];
    double __wrap_log(double x) { callers |= 1 << omp_get_thread_num(); if (x < 0) errno = EDOM; return x; }
    static void reset(void) { callers = 0; for (int i = 0; i < 768; i++) a[i] = 1; }
    static void inside(void *_) { if (omp_get_thread_num() == 1) kernel(768, a); }
    static void showRounding(void *_) { if (omp_get_thread_num() == 1) printf(" %d", fegetround() == FE_TONEAREST); }
    int main(void) { reset(); ${main} }`;
  return runWithDriver(kernelText(scop, { tree, threadCount: 3 }), driver, ["-Wl,--wrap=log"]).stdout;
}

test("a team starts only when worthwhile, and not inside a parallel region", () => {
  const show = 'printf("%d %d, ", callers, a[8] != 1 && a[0] != 1); reset();';
  expect(run(`kernel(768, a); ${show} kernel(9, a); ${show} GOMP_parallel(inside, 0, 2, 0); ${show}`)).toBe(
    "7 1, 1 1, 2 1, ",
  );
});

test("the caller takes what late members have not begun", () => {
  const stealing = band([threaded("i0", "stealing")], "S");
  // The members run one after the other, the caller first.
  const driver = `bool kernel(int, double *);
    static volatile int member, calls[3];
    static double a[768];
    double __wrap_log(double x) { calls[member]++; return x; }
    int __wrap_omp_get_thread_num(void) { return member; }
    int __wrap_omp_get_num_threads(void) { return 3; }
    void __wrap_GOMP_parallel(void (*serve)(void *), void *team) { for (member = 0; member < 3; member++) serve(team); }
    int main(void) { kernel(768, a); printf("%d %d %d", calls[0], calls[1], calls[2]); }`;
  const wraps = ["log", "omp_get_thread_num", "omp_get_num_threads", "GOMP_parallel"].map(
    (name) => `-Wl,--wrap=${name}`,
  );
  const callsWith = (tree) => runWithDriver(kernelText(scop, { tree, threadCount: 3 }), driver, wraps).stdout;
  expect([callsWith(stealing), callsWith(tree)]).toEqual(["768 0 0", "256 256 256"]);
});

test.runIf(["x64", "arm64"].includes(process.arch))("after teams have kept the caller waiting, it runs alone", () => {
  const driver = `bool kernel(int, double *);
    int usleep(unsigned);
    static int teams;
    static double a[100];
    void __real_GOMP_parallel(void (*)(void *), void *, unsigned, unsigned);
    void __wrap_GOMP_parallel(void (*serve)(void *), void *team, unsigned size, unsigned flags) {
      teams++, usleep(20000), __real_GOMP_parallel(serve, team, size, flags);
    }
    int main(void) {
      int right = 0;
      for (int call = 0; call < 50; call++) a[99] = 1, kernel(100, a), right += a[99] == 0;
      printf("%d %s", right, teams == 50 ? "always" : teams < 10 ? "seldom" : "often");
    }`;
  const teamsIf = (mayAdapt) =>
    runWithDriver(kernelText(scop, { tree, threadCount: 2, mayAdapt }), driver, ["-Wl,--wrap=GOMP_parallel"]).stdout;
  expect([teamsIf(true), teamsIf(false)]).toEqual(["50 seldom", "50 always"]);
});

test("errno reaches the caller from a helper, and otherwise stays", () => {
  const show = 'kernel(768, a); printf("%d %d, ", errno == EDOM, errno == 77);';
  expect(run(`errno = 77; ${show} a[767] = -1; ${show} reset(); errno = 77; ${show}`)).toBe("0 1, 1 0, 0 1, ");
});

test("helpers take the caller's rounding mode, and get their own back", () => {
  const main = `kernel(768, a);
    double nearest = a[767];
    reset();
    fesetround(FE_UPWARD);
    kernel(768, a);
    printf("%d %d", a[767] == a[0], a[767] > nearest);
    GOMP_parallel(showRounding, 0, 3, 0);`;
  expect(run(main)).toBe("1 1 1");
});

test("freestanding code runs the loop alone", () => {
  expect(kernelText(scop, { tree })).toContain("@GOMP_parallel");
  expect(kernelText(scop, { tree, target: freestanding })).not.toMatch(/omp_|GOMP/);
});
