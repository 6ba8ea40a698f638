/** The two interfaces through which an OpenMP runtime starts a team of threads. */
import {
  addGlobal,
  declareFunction,
  functionType,
  type IrFunction,
  i32,
  integerConstant,
  ptr,
  structType,
  type Type,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import type { Frame, Kernel } from "./frame.ts";
import { callRuntime } from "./runtime.ts";

interface TeamRuntime {
  /** Of the function that each thread runs. The last is the caller's block of memory. */
  readonly entryParameters: readonly Type[];
  /** Within that function: the thread's number and the size of its team. */
  placeInTeam(member: Frame): readonly Value[];
  run(caller: Frame, entry: IrFunction, block: Value, size: Value): void;
}

const gnu: TeamRuntime = {
  entryParameters: [ptr],
  placeInTeam: (member) =>
    ["omp_get_thread_num", "omp_get_num_threads"].map((name) => callRuntime(member, name, i32, [])),
  run(caller, entry, block, size) {
    callRuntime(caller, "GOMP_parallel", voidType, [entry, block, size, integerConstant(i32, 0)]);
  },
};

/** It avoids `omp_get_thread_num`, which in a program with both runtimes might be the other's. */
const llvm: TeamRuntime = {
  entryParameters: [ptr, ptr, ptr],
  placeInTeam(member) {
    const { ir } = member.writer;
    const size = callRuntime(member, "__kmpc_bound_num_threads", i32, [sourcePlace(member.kernel)]);
    return [ir.load(i32, ir.fn.parameters[1]), size];
  },
  run(caller, entry, block, size) {
    const place = sourcePlace(caller.kernel);
    const thread = callRuntime(caller, "__kmpc_global_thread_num", i32, [place]);
    callRuntime(caller, "__kmpc_push_num_threads", voidType, [place, thread, size]);
    const fork = declareFunction(
      caller.kernel.module,
      "__kmpc_fork_call",
      functionType(voidType, [ptr, i32, ptr], true),
    );
    caller.writer.ir.call(fork, [place, integerConstant(i32, 1), entry, block]);
  },
};

/** libomp's `ident_t`, with the flag that compilers set and no source text. */
function sourcePlace({ module }: Kernel): Value {
  const name = "hedron.place";
  const type = structType([i32, i32, i32, i32, ptr]);
  const initializer = textConstant(type, "{ i32 0, i32 2, i32 0, i32 0, ptr null }");
  return module.globals.get(name) ?? addGlobal(module, name, type, { keyword: "constant", initializer, alignment: 8 });
}

export function teamRuntime({ threading }: Kernel): TeamRuntime {
  return threading.backend === "LLVM" ? llvm : gnu;
}
