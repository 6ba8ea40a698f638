/** For each remedy, a nest whose remark suggests it, and the same computation once it has been applied. */
import type { Remedy } from "@hedron/scop-detection";
import type { Language, Variant } from "./programs.ts";

export interface Case {
  readonly remedy: Remedy;
  readonly language: Language;
  /** Tells the cases of one remedy apart. */
  readonly about: string;
  readonly before: Variant;
  readonly after: Variant;
}

/** The variant after is the one before, with these changes. */
function casesIn(language: Language) {
  return (remedy: Remedy, about: string, first: string | Variant, second: string | Partial<Variant>): Case => {
    const before = typeof first === "string" ? { body: first } : first;
    const after = { ...before, ...(typeof second === "string" ? { body: second } : second) };
    return { remedy, language, about, before, after };
  };
}

const [c, cxx, fortran] = (["c", "c++", "fortran"] as const).map(casesIn);
const times = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => text(i)).join(" ");

/** These nests walk across rows, so Hedron's default options predict a gain. */
const [across, down] = ["for (long j = 0; j < n; j++)", "for (long i = 0; i < n; i++)"];
const nest = (statements: string) => `@${across} ${down} { ${statements} }`;
const [A, B, K] = ["a", "b", "k"].map((array) => `${array}[i * n + j]`);
const add = `${A} += ${B};`;
const restricted = "double *__restrict a, double *__restrict b, int *__restrict k";
const complex = (statement: string) =>
  `_Complex double *x = (_Complex double *)a, *y = (_Complex double *)b; n /= 2;\n${nest(statement)}`;
const [X, Y] = ["x", "y"].map((array) => `${array}[i * n + j]`);
const parts = `double p = __real__ ${X}, q = __imag__ ${X}, r = __real__ ${Y}, s = __imag__ ${Y};`;
const byParts = (re: string, im: string) => complex(`${parts} __real__ ${X} = ${re}; __imag__ ${X} = ${im};`);
const tiled = (size: string) => `@for (long t = 0; t < n; t += ${size})
  for (long i = t; i < (t + ${size} < n ? t + ${size} : n); i++) ${across} a[j * n + i] += b[j * n + i];`;
const planes = (first: number, count: number) => `for (long j = 0; j < m; j++) for (long i = 0; i < m; i++) {
  ${times(count, (s) => `a[(${first + s} * m + i) * m + j] += ${first + s + 1};`)} }`;
const throughBuffer = `${down} t[i].x = ${B}, t[i].k = ${K}; ${down} ${A} += t[n - 1 - i].x + t[n - 1 - i].k;`;
const scramble = "h = (h ^ h >> 3) * 5;";
const scrambled = (steps: string) =>
  `unsigned *u = (unsigned *)k;\n${nest(`unsigned h = u[i * n + j]; ${steps} ${A} += h;`)}`;
const withFma = { flags: ["-march=haswell"], emulator: "qemu-x86_64" };
const rows = (bound: string, cell: string) => `std::vector<std::vector<double>> v(n, std::vector<double>(n, 2));
  auto add = [](long n, double *a, const std::vector<std::vector<double>> &v) __attribute__((noinline)) {
    @${across} for (size_t i = 0; i < ${bound}; i++) ${A} += ${cell}; };
  decltype(+add) volatile call = add; call(n, a, v);`;

const inC = [
  c("move-call", "a procedure", nest(`${add} note(a);`), `${nest(add)}\nnote(a);`),
  c(
    "move-call",
    "through a pointer",
    nest(`${A} += twice_pointer(3);`),
    `double t = twice_pointer(3);\n${nest(`${A} += t;`)}`,
  ),
  c("inline-call", "a function", nest(`${A} += twice(${B});`), nest(`${A} += twice_inline(${B});`)),
  c("const-call", "a function", nest(`${A} += twice(${B});`), nest(`${A} += twice_const(${B});`)),
  c("call-by-name", "a function", nest(`${A} += twice_pointer(${B});`), nest(`${A} += twice_inline(${B});`)),
  c(
    "move-input-output",
    "fputc",
    nest(`${add} fputc('.', sink);`),
    `${nest(add)}\nfor (long i = 0; i < n * n; i++) fputc('.', sink);`,
  ),
  c(
    "declare-before",
    "an array of two types",
    `@${across} { struct { double x; int k; } t[n]; ${throughBuffer} }`,
    `struct { double x; int k; } t[n];\n@${across} { ${throughBuffer} }`,
  ),
  c(
    "allocate-before",
    "a buffer that grows",
    `double *t = 0;\n@${across} { t = (double *)realloc(t, 8 * n); ${down} { t[i] = ${B}; ${add} } }\nnote(t); free(t);`,
    `double *t = (double *)malloc(8 * n);\n@${across} { ${down} { t[i] = ${B}; ${add} } }\nnote(t); free(t);`,
  ),
  c("no-overflow-tests", "-ftrapv", { body: nest(add), flags: ["-ftrapv"] }, { flags: [] }),
  c("no-overflow-tests", "a sanitizer", { body: nest(add), flags: ["-fsanitize=undefined"] }, { flags: [] }),
  c("limited-range", "a product", complex(`${X} *= ${Y};`), { flags: ["-fcx-limited-range"] }),
  c("limited-range", "a quotient", complex(`${X} /= __builtin_complex(0.0, 1 + 0 * __real__ ${Y});`), {
    flags: ["-fcx-limited-range"],
  }),
  c("complex-by-parts", "a product", complex(`${X} *= ${Y};`), byParts("p * r - q * s", "p * s + q * r")),
  c("no-math-errno", "calls that keep their order", nest(`${A} += sqrt(${B}) + exp(${A});`), {
    flags: ["-fno-math-errno"],
  }),
  c("no-math-errno", "a root in a transformed nest", nest(`${A} += sqrt(${B});`), { flags: ["-fno-math-errno"] }),
  c(
    "no-contraction",
    "under link-time optimization",
    {
      ...withFma,
      body: nest(`${A} += 3 * ${B};`),
      flags: [...withFma.flags, "-flto", "-fuse-ld=lld", "-ffp-contract=fast"],
    },
    { flags: [...withFma.flags, "-flto", "-fuse-ld=lld", "-ffp-contract=off"] },
  ),
  c(
    "no-contraction",
    "a product that is folded",
    `${nest(`for (int q = 0; q < 40; q++) ${K} += ((int *)b)[q * n + i] % 9 * (int)(q * 0.75 + 0.3);`)}\n*a = k[n + 1];`,
    { flags: ["-ffp-contract=off"] },
  ),
  c("remove-hint", "a request", `@${across}\n#pragma clang loop vectorize(enable)\n${down} ${add}`, nest(add)),
  c(
    "remove-hint",
    "on a sum",
    `@${across} { double s = 0;\n#pragma clang loop vectorize(enable)\n${down} s += ${B}; a[j] = s; }`,
    `@${across} { double s = 0; ${down} s += ${B}; a[j] = s; }`,
  ),
  c(
    "structured-loops",
    "a jump into a loop",
    `@${across} { long i = 0; if (k[j] > 7) goto second;\nfirst: ${add} i++;\nsecond: ${add} if (++i < n) goto first; }`,
    nest(add),
  ),
  c("single-exit", "a break", nest(`if (${B} < 0) break; ${add}`), nest(add)),
  c("single-exit", "a second condition", `@${across} for (long i = 0; i < n && ${B} > 0; i++) ${add}`, nest(add)),
  c(
    "check-before",
    "an assertion",
    nest(`assert(${A} != -1); ${add}`),
    `for (long i = 0; i < n * n; i++) assert(a[i] != -1);\n${nest(add)}`,
  ),
  c("no-assertions", "an assertion", nest(`assert(${A} != -1); ${add}`), { flags: ["-DNDEBUG"] }),
  c(
    "fixed-count",
    "a doubling counter",
    `@${across} for (long i = 0, w = 1; w < 1L << n / 4; w *= 2, i++) ${add}`,
    `@${across} for (long i = 0; i < n / 4; i++) ${add}`,
  ),
  c(
    "local-counter",
    "behind a pointer",
    `@${across} for (*k = 1; *k < n; ++*k) k[*k * n + j]++;\n*a = k[2 * n];`,
    `@${across} for (long i = 1; i < n; i++) ${K}++;\n*a = k[2 * n];`,
  ),
  c(
    "remove-condition",
    "around a nest",
    `@for (long t = 0; t < n / 28; t++) if (k[t])\n${across} ${down} ${A} += k[t] * ${B};`,
    `@for (long t = 0; t < n / 28; t++)\n${across} ${down} ${A} += k[t] * ${B};`,
  ),
  c("constant-block", "tiles of rows", `long size = k[6];\n${tiled("size")}`, tiled("7")),
  c(
    "ordinary-copy",
    "a volatile factor",
    `volatile double v = 3;\n${nest(`${A} *= v;`)}`,
    `volatile double v = 3; double f = v;\n${nest(`${A} *= f;`)}`,
  ),
  c(
    "scalar-elements",
    "pairs of doubles",
    `typedef double pair __attribute__((vector_size(16), aligned(8))); n /= 2;\n${nest("((pair *)a)[i * n + j] *= 3;")}`,
    `n /= 2;\n${nest("a[2 * (i * n + j)] *= 3; a[2 * (i * n + j) + 1] *= 3;")}`,
  ),
  c(
    "one-array",
    "a list of rows",
    `struct row { struct row *next; double *cells; } list[200];
    ${down} list[i] = (struct row){list + i + 1, a + i * n}; note(list);
    @${across} { struct row *r = list; ${down} r->cells[j] += ${B}, r = r->next; }`,
    nest(add),
  ),
  c(
    "full-rows",
    "a packed triangle",
    `double *t = (double *)calloc(n * n, 8); note(t);\n@${across} for (long i = j; i < n; i++) t[i * (i + 1) / 2 + j] += ${B};\nnote(t); *a = t[9 * 10 / 2 + 4];`,
    `double *t = (double *)calloc(n * n, 8); note(t);\n@${across} for (long i = j; i < n; i++) t[i * n + j] += ${B};\nnote(t); *a = t[9 * n + 4];`,
  ),
  c("no-overlap", "a scatter", nest("a[(int)b[i]] += 1 / (2 + 1 / (2 + 1 / (b[i] + b[j] + 2)));"), {
    arrays: restricted,
  }),
  c("no-overlap", "a look-up", nest(`${A} += b[(int)${A}];`), { arrays: restricted }),
  c(
    "no-overlap",
    "without run-time tests",
    { body: nest(add), options: ["-polly-use-runtime-alias-checks=false"] },
    { arrays: restricted },
  ),
  c(
    "one-shape",
    "bytes of integers",
    `${nest(`${K} += ((unsigned char *)k)[4 * (i * n + j)];`)}\n*a = k[n];`,
    `${nest(`${K} += ${K} & 255;`)}\n*a = k[n];`,
  ),
  c(
    "local-size",
    "a bound in the array",
    `k[2] = n; note(k);\n@for (long j = 3; j < k[2]; j++) ${down} ${K} += 2;\n*a = k[n + 5];`,
    `k[2] = n; note(k); long m = k[2];\n@for (long j = 3; j < m; j++) ${down} ${K} += 2;\n*a = k[n + 5];`,
  ),
  c(
    "split-nest",
    "many planes",
    `long m = n / 15;\n@${planes(0, 204)}`,
    `long m = n / 15;\n@${planes(0, 4)}\nnote(a);\n${planes(4, 200)}`,
  ),
  c(
    "roll-up",
    "repeated steps",
    scrambled(times(700, () => scramble)),
    scrambled(`for (long t = 0; t < 7 * n / 2; t++) ${scramble}`),
  ),
  c(
    "raise-budget",
    "for the model",
    { body: nest(add), options: ["-hedron-budget=300"] },
    { options: ["-hedron-budget=3000000"] },
  ),
  c(
    "raise-budget",
    "for the plan",
    {
      body: `@${across} ${down} for (long t = 0; t < n; t++) ${A} += b[i * n + t] * b[t * n + j];`,
      options: ["-hedron-budget=12000"],
    },
    { options: ["-hedron-budget=3000000"] },
  ),
];

const inCxx = [
  cxx(
    "size-container",
    "push_back",
    `std::vector<double> v;\n${nest(`v.push_back(${B}); ${add}`)}\nnote(v.data());`,
    `std::vector<double> v(n * n);\n${nest(`v[j * n + i] = ${B}; ${add}`)}\nnote(v.data());`,
  ),
  cxx(
    "two-scalars",
    "a complex sum",
    `std::complex<float> s, *z = (std::complex<float> *)k;\n${nest(`${add} s = s + z[i];`)}\n*z = s;`,
    `float p = 0, q = 0, *z = (float *)k;\n${nest(`${add} p += z[2 * i], q += z[2 * i + 1];`)}\nz[0] = p, z[1] = q;`,
  ),
  cxx("check-row", "nested vectors", rows("n", "v[i].at(j)"), rows("n", "v.at(i).at(j)")),
  cxx("loop-over-rows", "nested vectors", rows("n", "v[i].at(j)"), rows("v.size()", "v[i].at(j)")),
];

/** flang may place a nest at either of its loops, so both share a line. */
const loops = (statements: string) => `@do i = 1, n; do j = 1, n; ${statements}; end do; end do`;
const sum = "a(i, j) = a(i, j) + b(i, j)";
const shaped = (attributes: string) => `real(8)${attributes} :: a(:, :), b(:, :); integer${attributes} :: k(:, :)`;
const pointers = shaped(", pointer, intent(in)");
const contiguous = (about: string, body: string, attributes = "") =>
  fortran("contiguous", about, { body, arrays: shaped(attributes) }, { arrays: shaped(`${attributes}, contiguous`) });
const repeated = (statements: string) => `@do l = 1, n / 50; ${statements}\n${loops(sum).slice(1)}; end do`;

const cellType = "type cell; real(8) :: x; integer :: k; end type";
const viaCells = `do j = 1, n; t(j)%x = b(i, j); t(j)%k = k(i, j); end do
  do j = 1, n; a(i, j) = a(i, j) + t(n + 1 - j)%x + t(n + 1 - j)%k; end do`;

const inFortran = [
  fortran(
    "inline-call",
    "a function",
    loops("a(i, j) = a(i, j) + tolower(k(i, j))"),
    loops("a(i, j) = a(i, j) + k(i, j) + merge(32, 0, abs(2 * k(i, j) - 155) < 26)"),
  ),
  fortran("move-call", "an intrinsic", loops(`${sum}; call cpu_time(t)`), `${loops(sum)}\ncall cpu_time(t)`),
  fortran(
    "move-input-output",
    "write",
    `@do i = 1, n; write (10, *) i; do j = 1, n; ${sum}; end do; end do`,
    `${loops(sum)}\ndo i = 1, n; write (10, *) i; end do`,
  ),
  fortran(
    "allocate-before",
    "an array that outlives the nest",
    `real(8), allocatable, save :: t(:)\n@do i = 1, n; if (allocated(t)) deallocate (t); allocate (t(n)); do j = 1, n; ${sum}; t(j) = b(i, j); end do; end do`,
    `real(8), allocatable, save :: t(:)\nallocate (t(n))\n${loops(`${sum}; t(j) = b(i, j)`)}`,
  ),
  fortran(
    "elementwise-loops",
    "an assignment between pointers",
    { body: repeated("a(:, l) = b(:, l)"), arrays: pointers },
    repeated("do i = 1, n; a(i, l) = b(i, l); end do"),
  ),
  contiguous("a copied argument", loops("a(i, j) = a(i, j) + element(n, b, i, j)")),
  contiguous("a copied pointer", loops("a(i, j) = a(i, j) + element(n, b, i, j)"), ", pointer, intent(in)"),
  contiguous("an assignment beside loops", repeated("a = b")),
  contiguous(
    "every other row",
    "@do i = 1, n / 2 - 1; do j = 1, n; a(2 * i, j) = a(2 * i - 1, j) + a(2 * i + 1, j); end do; end do",
    ", pointer, intent(in)",
  ),
  fortran(
    "complex-by-parts",
    "a quotient",
    `complex(8) :: z\n${loops("z = cmplx(a(i, j), b(i, j), 8) / cmplx(0, k(i, j) / 8 + 2, 8); a(i, j) = z%re + z%im")}`,
    loops("a(i, j) = (b(i, j) - a(i, j)) / (k(i, j) / 8 + 2)"),
  ),
  fortran("remove-hint", "a request", `!dir$ vector always\n${loops(sum)}`, loops(sum)),
  fortran("single-exit", "an exit", loops(`if (b(i, j) < 0) exit; ${sum}`), loops(sum)),
  fortran(
    "check-before",
    "a stop",
    loops(`if (a(i, j) == -1) stop 3; ${sum}`),
    `if (any(a == -1)) stop 3\n${loops(sum)}`,
  ),
  fortran(
    "no-overlap",
    "a look-up",
    { body: loops("a(i, j) = a(i, j) + b(k(i, j), 1); k(i, j) = 1"), arrays: pointers },
    { arrays: shaped("") },
  ),
  fortran(
    "declare-before",
    "an automatic array",
    `${cellType}\n@do i = 1, n; block; type(cell) :: t(n); ${viaCells}; end block; end do`,
    `${cellType}; type(cell) :: t(n)\n@do i = 1, n; ${viaCells}; end do`,
  ),
];

export const cases: readonly Case[] = [...inC, ...inCxx, ...inFortran];
