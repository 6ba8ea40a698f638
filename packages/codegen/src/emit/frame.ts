import type { Instruction, IrFunction, MetadataNode, Module, Value } from "@hedron/ir";
import type { Scop, Target } from "@hedron/scop";
import type { Buffer } from "../ast/nodes.ts";
import type { AliasScopes } from "./alias-scopes.ts";
import { Integers } from "./integers.ts";
import { Writer } from "./writer.ts";

export interface Threading {
  /** The size of a team of threads. By default the OpenMP runtime chooses. */
  readonly threadCount?: number;
  /** The iterations of a threaded loop that a thread takes at a time. */
  readonly chunkSize?: number;
  /** The caller waits for no late helper, and runs alone for a while after teams have lost time. */
  readonly mayAdapt?: boolean;
  /** The interface through which a team starts; GNU's by default. */
  readonly backend?: "GNU" | "LLVM";
}

/** What all the functions of one version share. */
export interface Kernel {
  readonly scop: Scop;
  readonly target: Target;
  readonly module: Module;
  readonly buffers: readonly Buffer[];
  /** The size in bytes of each buffer that lives on the stack. */
  readonly onStack: ReadonlyMap<string, number>;
  readonly scopes: AliasScopes;
  readonly threading: Threading;
}

/** What a value stands for: an input, the address of a buffer, the size of one thread's part of it, the size of a team, the site of a profile. */
export type Role = `input ${string}` | `buffer ${string}` | `slice ${string}` | "team" | "site";

/** One function under construction. */
export class Frame {
  readonly writer: Writer;
  readonly integers: Integers;
  readonly values: Map<Role, Value>;
  /** Of the enclosing loop, if LLVM is told that its iterations are independent. */
  accessGroup: MetadataNode | undefined;
  /** The conditions of the enclosing branches that LLVM might turn into selects. */
  branches: readonly Value[] = [];
  /** The guard's blocks of scratch memory, which every way out of the function gives back. */
  readonly kept: Instruction[] = [];

  constructor(
    readonly kernel: Kernel,
    fn: IrFunction,
    /** Several threads run the function at once. */
    private readonly isThreaded = false,
    earlier?: Frame,
  ) {
    this.writer = earlier?.writer ?? new Writer(fn);
    this.integers = earlier?.integers ?? new Integers(this.writer);
    this.values = new Map(earlier?.values);
  }

  /** The rest of the same function, with what is known so far, for one version of the region. */
  continuedFor(kernel: Kernel): Frame {
    return new Frame(kernel, this.writer.ir.fn, this.isThreaded, this);
  }

  /** No other thread uses the buffer while this function does. */
  ownsBuffer(name: string): boolean {
    return this.kernel.buffers.some((buffer) => buffer.name === name && (buffer.perThread || !this.isThreaded));
  }

  valueFor(role: Role): Value {
    const value = this.values.get(role);
    if (value === undefined) throw new Error(`the ${role} is used where it has no value`);
    return value;
  }
}
