/**
 * A loop shared among threads. Its body becomes `share(context, member, members)`, which runs one member's
 * iterations. Alone, the caller runs `share(context, 0, 1)`; a team gets there through `runtime/team.c`.
 * The members divide the iterations themselves, because OpenMP's work sharing would bind to the program's own
 * team when the kernel runs inside a parallel region.
 */
import { functionType, type IrFunction, i64, integerType, ptr, type Value, voidType } from "@hedron/ir";
import { accessesOf, descendants, type Loop, type Threads } from "../ast/nodes.ts";
import { leave } from "../guard/probes.ts";
import { divide, divideInBlocks, mayRoundByPlace } from "./division.ts";
import { Frame, type Role } from "./frame.ts";
import { addOutlined, callRuntime } from "./runtime.ts";
import { Context } from "./team-context.ts";
import { int64 } from "./writer.ts";

/** Emits the iterations from `first` to `last` in a member's function. */
type Iterations = (member: Frame, first: Value, last: Value) => void;

/** How many threads a threaded loop may use: one inside a parallel region, after some forks, or if no loop is worth more. */
export function teamSize(frame: Frame, loops: readonly Threads[]): Value {
  const { threadCount } = frame.kernel.threading;
  const { writer, integers } = frame;
  const available = (): Value => callRuntime(frame, "team_size", i64, [int64(threadCount ?? 0)]);
  return writer.choose(writer.any(loops.map(({ when }) => integers.test(when))), available, () => int64(1));
}

export function emitThreaded(
  caller: Frame,
  loop: Loop,
  threads: Threads,
  [lower, upper]: readonly Value[],
  iterations: Iterations,
): void {
  const { writer, integers } = caller;
  writer.when(writer.compare("sle", lower, upper), () => {
    const span = writer.binary("udiv", writer.binary("sub", upper, lower), int64(loop.step));
    const count = writer.binary("add", span, int64(1));
    const context = new Context(caller);
    const buffers = handOver(caller, loop);
    const share = outlineShare(caller, context, buffers, (member) => {
      const [start, total] = [lower, count].map((value) => context.pass(value, member));
      const valueAt = (index: Value): Value =>
        member.writer.binary("add", start, member.writer.binary("mul", index, int64(loop.step)));
      const division = mayRoundByPlace(loop) ? divideInBlocks : divide;
      division(member, threads.balance, total, (from, to) => iterations(member, valueAt(from), valueAt(to)));
    });
    const run = caller.kernel.threading.backend === "LLVM" ? "kmpc_run" : "gomp_run";
    const block = context.fill(threads.balance === "stealing" ? Context.mostCounters : 1);
    const team = caller.valueFor("team");
    const worthwhile = [
      integers.test(threads.when),
      writer.compare("ugt", team, int64(1)),
      writer.compare("ugt", count, int64(1)),
    ];
    writer.when(
      writer.all(worthwhile),
      () => callRuntime(caller, run, voidType, [share, block, team, int64(caller.kernel.threading.mayAdapt ? 1 : 0)]),
      () => writer.ir.call(share, [block, int64(0), int64(1)]),
    );
    buffers.finish();
  });
}

/** How the body's buffers reach the members. */
interface Handover {
  /** The addresses of those that the caller provides. */
  readonly addresses: ReadonlyMap<Role, Value>;
  /** The contents of the scalars that the body only reads, which each member keeps for itself. */
  readonly contents: ReadonlyMap<Role, Value>;
  /** Takes back the scalars that the body may have written. */
  finish(): void;
}

/** No address of a scalar, or of a buffer that the body does not use, escapes: it would then have to stay in memory. */
function handOver(caller: Frame, loop: Loop): Handover {
  const { ir } = caller.writer;
  const { buffers, onStack } = caller.kernel;
  const assignments = descendants(loop.body).flatMap((node) => (node.kind === "run" ? [node.assignment] : []));
  const used = new Set(assignments.flatMap(accessesOf).map(({ array }) => array));
  const addresses = new Map<Role, Value>();
  const contents = new Map<Role, Value>();
  const copiesBack: (() => void)[] = [];
  for (const { name, extents, cellBytes, perThread } of buffers) {
    if (!used.has(name) || (perThread && onStack.has(name))) continue;
    const role: Role = `buffer ${name}`;
    const home = caller.valueFor(role);
    const type = integerType(8 * Math.ceil(cellBytes));
    if (extents.length > 0) {
      addresses.set(role, home);
    } else if (assignments.some(({ write }) => write.array === name)) {
      const copy = ir.alloca(type, { alignment: 16 });
      ir.store(ir.load(type, home), copy);
      addresses.set(role, copy);
      copiesBack.push(() => ir.store(ir.load(type, copy), home));
    } else {
      contents.set(role, ir.load(type, home));
    }
  }
  const finish = (): void => {
    for (const copyBack of copiesBack) copyBack();
  };
  return { addresses, contents, finish };
}

function outlineShare(caller: Frame, context: Context, buffers: Handover, body: (member: Frame) => void): IrFunction {
  const { kernel } = caller;
  const fn = addOutlined(kernel, "hedron.share", functionType(voidType, [ptr, i64, i64]));
  const member = new Frame(kernel, fn, true);
  const { writer } = member;
  for (const [role, value] of caller.values) {
    if (role.startsWith("input ")) member.values.set(role, context.pass(value, member));
  }
  for (const [role, content] of buffers.contents) {
    const copy = writer.ir.alloca(content.type, { alignment: 16 });
    writer.ir.store(context.pass(content, member), copy);
    member.values.set(role, copy);
  }
  for (const { name } of kernel.buffers) {
    const address = buffers.addresses.get(`buffer ${name}`);
    if (address === undefined) continue;
    const slice = caller.values.get(`slice ${name}`);
    const start = slice ? writer.binary("mul", fn.parameters[1], context.pass(slice, member)) : int64(0);
    member.values.set(`buffer ${name}`, writer.offset(context.pass(address, member), start));
  }
  member.integers.inherit(caller.integers, (value) => context.pass(value, member));
  const site = caller.values.get("site");
  const before = site && callRuntime(member, "profile_join", i64, [site]);
  body(member);
  if (before) leave(writer.ir, before);
  writer.ir.ret();
  return fn;
}
