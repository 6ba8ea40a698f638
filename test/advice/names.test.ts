/** Remarks, warnings and `explain` name functions and variables as the source does. */
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";

const square = "for (long j = 0; j < n; j++) for (long i = 0; i < n; i++)";
const obstacles = [
  ["a[i] = grid::at(i);", "(grid::at)"],
  ["a[i] = grid::Cells<Pair<int>, 3>().get<long>(i);", "(grid::Cells::get)"],
  ["a[i] = Pair<int>()(i);", "(Pair::operator())"],
  ["a[i] = Pair<int>() << i;", "(Pair::operator<<)"],
  ["a[i] = Pair<int>() > i;", "(Pair::operator>)"],
  ["Guard guard;", "(Guard::~Guard)"],
  ["hidden(a + i);", "(hidden)"],
  ["tagged(i);", "(tagged)"],
  ["grid::counts[i * i]++;", "in an access to 'counts'"],
  ["static volatile int seen[9]; seen[i]++;", "in an access to 'seen'"],
];
const cxx = `namespace grid {
double at(long); int counts[100]; double weights[300][300];
template <class T, int N> struct Cells { template <class I> double get(I) const; };
template <class T> __attribute__((const)) T scaled(T);
}
template <class T> struct Pair { double operator()(long); double operator<<(long); bool operator>(long); };
struct Guard { ~Guard(); };
__attribute__((abi_tag("v2"))) void tagged(long);
namespace { __attribute__((noinline)) void hidden(double *p) { *p = grid::at(1); } }
${obstacles.map(([statement], at) => `void f${at}(long n, double *a) { ${square} { ${statement} } }`).join("\n")}
void weigh(long n, double *a) { ${square} a[i * n + j] += grid::scaled(grid::weights[i][j]); }
`;
const remarks = ["-Rpass=polly", "-Rpass-missed=polly", "-fno-caret-diagnostics"];
const mangled = /\b_[ZQ]|_Fortran/;

function expectSourceNames(text: string, names: readonly string[]) {
  for (const name of names) expect(text).toContain(name);
  expect(text).not.toMatch(mangled);
}

test("C++ names, in clang, in hedron opt and in explain", () =>
  inFolder({ "k.cpp": cxx }, async ({ hedron, run }) => {
    const names = obstacles.map(([, name]) => name);
    expectSourceNames((await hedron(["c++", "-O3", ...remarks, "-c", "k.cpp"])).stderr, names);
    await run(`clang++-${toolchain.version}`, ["-O1", "-S", "-emit-llvm", "k.cpp"]);
    const opt = await hedron(["opt", "k.ll", "-passes=hedron", "-pass-remarks-missed=polly", "-disable-output"]);
    expectSourceNames(opt.stderr, names);
    const { stdout } = await hedron(["explain", "-polly-process-unprofitable", "k.cpp"]);
    expectSourceNames(stdout, [...names, "grid::scaled(weights[c"]);
  }));

test("a warning and an error name the C++ function", () => {
  const source = `namespace grid { __attribute__((annotate("hedron.require")))
    void scale(long n, double *a) { ${square} a[i * n + j] *= 3; } }`;
  return inFolder({ "k.cpp": source }, async ({ hedron }) => {
    const { stderr } = await hedron(["c++", "-O3", "-c", "k.cpp"], { env: { HEDRON_OPTIONS: "-hedron-budget=300" } });
    expectSourceNames(stderr, ["a nest in 'grid::scale' stays", "'grid::scale' is marked"]);
  });
});

const loops = (statement: string) => `do i = 1, n; do j = 1, n; ${statement}; end do; end do`;
const fortran = `module grid
  real(8) :: weights(300, 300), counts(100)
  interface; module subroutine relax_(x); real(8) :: x; end subroutine; end interface
end module
subroutine calls(n, a)
  use grid
  real(8) :: a(n, n), shared(100)
  real(8), save :: kept(100)
  common /block/ shared
  ${loops("call relax_(a(i, j))")}
  ${loops("call outside(a(i, j))")}
  ${loops("call inside(i)")}
  ${loops("counts(i * j) = a(i, j)")}
  ${loops("shared(i * j) = a(i, j)")}
  ${loops("kept(i * j) = a(i, j)")}
  call outside(kept)
  ${loops("a(i, j) = a(i, j) + weights(i, j)")}
contains
  recursive subroutine inside(m)
    if (m > 1) call inside(m - 1)
    if (m > 2) call inside(m - 2)
    call outside(m)
  end subroutine
end subroutine
`;

test("Fortran names, in flang and in explain", () =>
  inFolder({ "k.f90": fortran }, async ({ hedron }) => {
    const names = ["(relax_)", "(outside)", "(inside)", "to 'counts'", "to 'block'", "to 'kept'"];
    expectSourceNames((await hedron(["fc", "-O3", ...remarks.slice(0, 2), "-c", "k.f90"])).stderr, names);
    expectSourceNames((await hedron(["explain", "k.f90"])).stdout, [...names, "weights[c"]);
  }));

test("a member that LLVM loads ahead of the loops keeps its name", () => {
  const nest = (factor: string) => `${square} a[i * n + j] += b[i * n + j] * ${factor};`;
  const source = `struct Shape { long window, stride; };
    struct Base { int tag; Shape shape; };
    struct Layer : Base { const Shape *other; void run(long n, double *a, double *b); };
    void byReference(long n, double *a, double *b, const Shape &shape) { ${nest("shape.stride")} }
    void byPointer(long n, double *a, double *b, const Layer *layer) { ${nest("layer->other->stride")} }
    void Layer::run(long n, double *a, double *b) { ${nest("shape.window")} }`;
  return inFolder({ "k.cpp": source }, async ({ hedron }) => {
    const { nests } = JSON.parse((await hedron(["explain", "--json", "k.cpp"])).stdout);
    const loops = nests.map(({ transformation }) => transformation.loops);
    const names = ["shape.stride", "layer->other->stride", "shape.window"];
    expect(loops).toEqual(names.map((name) => expect.stringContaining(name)));
  });
});
