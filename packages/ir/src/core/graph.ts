/**
 * The objects of the IR, which all refer to each other: values, instructions, blocks, symbols and metadata.
 * Instructions are tagged by opcode. Every value that one uses is in `operands` and every block that it names is in
 * `blocks`, so a traversal needs no switch.
 */
import type { Attributes } from "./attributes.ts";
import type { DataLayout } from "./data-layout.ts";
import type { BinaryOpcode, CastOpcode, Flag, FloatPredicate, IntegerPredicate } from "./opcodes.ts";
import type { FunctionType, IntegerType, PointerType, StructType, Type } from "./types.ts";

export interface Argument {
  readonly kind: "argument";
  readonly type: Type;
  /** Without the `%`. Empty or all digits if unnamed. */
  name: string;
  readonly index: number;
  attributes: Attributes;
  readonly parent: IrFunction;
}

export interface IntegerConstant {
  readonly kind: "integer";
  readonly type: IntegerType;
  /** Read as signed, except that `true` is 1. */
  readonly value: bigint;
}

/** Any other constant, with its text but not its type: `1.0e+00`, `null`, `poison`, `<i32 0, i32 1>`. */
export interface TextConstant {
  readonly kind: "constant";
  readonly type: Type;
  readonly text: string;
}

/** A constant `getelementptr` expression, with the same fields as the instruction. */
export interface ConstantGep {
  readonly kind: "constant-gep";
  readonly type: Type;
  readonly sourceType: Type;
  /** The base, then the indices. */
  readonly operands: readonly Value[];
  readonly flags: ReadonlySet<Flag>;
}

/** Metadata passed to an intrinsic. */
export interface MetadataOperand {
  readonly kind: "metadata";
  readonly type: Type;
  readonly metadata: Metadata;
}

export type Value =
  Argument | Instruction | GlobalVariable | IrFunction | IntegerConstant | TextConstant | ConstantGep | MetadataOperand;

/** `#dbg_value(…)` and its kin. The values that it mentions do not count as uses. */
export interface DebugRecord {
  /** `dbg_value`, `dbg_declare`, … */
  readonly name: string;
  readonly operands: Metadata[];
}

export interface InstructionBase {
  readonly kind: "instruction";
  /** Of the result; `void` if there is none. */
  type: Type;
  /** Without the `%`. Empty or all digits if unnamed. The printer makes names unique. */
  name: string;
  operands: Value[];
  /** A terminator's successors, or a phi's incoming blocks; otherwise empty. */
  blocks: Block[];
  flags: ReadonlySet<Flag>;
  metadata: Attachments;
  parent: Block;
  /** The records that stand just before the instruction. */
  debugRecords?: DebugRecord[];
  /** For generated code, the host instruction that it came from. */
  origin?: Instruction;
}

/** Operands: left, right. */
export interface BinaryInstruction extends InstructionBase {
  readonly opcode: BinaryOpcode;
}

export interface CastInstruction extends InstructionBase {
  readonly opcode: CastOpcode;
}

export interface IntegerCompare extends InstructionBase {
  readonly opcode: "icmp";
  predicate: IntegerPredicate;
}

export interface FloatCompare extends InstructionBase {
  readonly opcode: "fcmp";
  predicate: FloatPredicate;
}

/** Takes `operands[k]` when entered from `blocks[k]`. A block appears once for each of its edges. */
export interface Phi extends InstructionBase {
  readonly opcode: "phi";
}

interface MemoryAccess extends InstructionBase {
  /** In bytes; absent for the type's own alignment. */
  alignment: number | undefined;
  volatile: boolean;
  /** The scope and ordering of an atomic access, such as `acquire`. */
  atomic: string | undefined;
}

/** Operands: address. */
export interface Load extends MemoryAccess {
  readonly opcode: "load";
}

/** Operands: value, address. */
export interface Store extends MemoryAccess {
  readonly opcode: "store";
}

/** Operands: the number of elements, if one is given. */
export interface Alloca extends InstructionBase {
  readonly opcode: "alloca";
  allocatedType: Type;
  alignment: number | undefined;
}

/** Operands: base, then indices. */
export interface GetElementPtr extends InstructionBase {
  readonly opcode: "getelementptr";
  sourceType: Type;
}

interface CallSite extends InstructionBase {
  functionType: FunctionType;
  /** `tail`, `musttail`, `notail` or empty. */
  tail: string;
  /** Such as `fastcc`; empty for C's. */
  convention: string;
  /** Those of the call site alone; `callAttributes` adds the callee's. */
  attributes: Attributes;
  resultAttributes: Attributes;
  /** One for each argument. */
  argumentAttributes: Attributes[];
  bundles: readonly { readonly tag: string; readonly operandCount: number }[];
}

/** Operands: the arguments, those of the bundles, and last the callee. See `callArguments` and `calleeOf`. */
export interface Call extends CallSite {
  readonly opcode: "call";
}

/** Operands as for a call. Blocks: normal, unwind. */
export interface Invoke extends CallSite {
  readonly opcode: "invoke";
}

/** Operands: the aggregate, and for `insertvalue` the element. */
export interface AggregateInstruction extends InstructionBase {
  readonly opcode: "extractvalue" | "insertvalue";
  indices: readonly number[];
}

/** No operand and one block, or a condition and the blocks for true and false. */
export interface Branch extends InstructionBase {
  readonly opcode: "br";
}

/** `operands[0]` selects and `blocks[0]` is the default; case k ≥ 1 has the value `operands[k]` and `blocks[k]`. */
export interface Switch extends InstructionBase {
  readonly opcode: "switch";
}

/** Instructions with nothing but operands, which are in the order of LLVM's text. */
export interface PlainInstruction extends InstructionBase {
  readonly opcode:
    | "fneg"
    | "freeze"
    | "select"
    | "extractelement"
    | "insertelement"
    | "shufflevector"
    | "ret"
    | "unreachable";
}

/** A piece of an opaque instruction: text, or a place for one of its operands or blocks. */
export type OpaquePiece = string | { readonly operand: number } | { readonly block: number };

/** An instruction that the reader does not model (`landingpad`, `atomicrmw`, …). Its effects are unknown. */
export interface OpaqueInstruction extends InstructionBase {
  readonly opcode: "opaque";
  /** LLVM's name for it. */
  readonly mnemonic: string;
  readonly pieces: readonly OpaquePiece[];
}

export type Instruction =
  | BinaryInstruction
  | CastInstruction
  | IntegerCompare
  | FloatCompare
  | Phi
  | Load
  | Store
  | Alloca
  | GetElementPtr
  | Call
  | Invoke
  | AggregateInstruction
  | Branch
  | Switch
  | PlainInstruction
  | OpaqueInstruction;

export type Opcode = Instruction["opcode"];

export interface Block {
  readonly kind: "block";
  /** Without the `%`. Empty or all digits if unnamed. */
  name: string;
  /** Phis first, one terminator last. */
  instructions: Instruction[];
  parent: IrFunction;
  /** Named by a `blockaddress` constant, so it must stay. */
  addressTaken?: boolean;
}

interface GlobalBase {
  readonly type: PointerType;
  /** Without the `@`. */
  name: string;
  /** `internal`, `linkonce_odr`, …; empty for an ordinary external definition or function declaration. */
  linkage: string;
  /** The words after the linkage, as written: `dso_local`, `hidden`, `thread_local`, … */
  qualifiers: string;
  /** What follows the initializer or the attributes, as written: section, comdat, personality, … */
  suffix: string;
  /** A list, since a kind such as `type` may repeat here. */
  attachments: [kind: string, node: MetadataNode][];
  parent: Module;
}

export interface GlobalVariable extends GlobalBase {
  readonly kind: "global";
  keyword: "global" | "constant" | "alias" | "ifunc";
  valueType: Type;
  /** For an alias, its target. Absent for a declaration. */
  initializer: Value | undefined;
  alignment: number | undefined;
  attributes?: Attributes;
}

export interface IrFunction extends GlobalBase {
  readonly kind: "function";
  readonly functionType: FunctionType;
  readonly parameters: readonly Argument[];
  /** The entry first. Empty for a declaration. */
  blocks: Block[];
  /** Set on a definition in a `ModuleStream`, which has no blocks before and after its turn. */
  isStreamed?: boolean;
  attributes: Attributes;
  resultAttributes: Attributes;
  /** Such as `fastcc`; empty for C's. */
  convention: string;
  /** `unnamed_addr`, `local_unnamed_addr` or empty. */
  unnamedAddress: string;
}

export interface Module {
  sourceFilename: string | undefined;
  triple: string | undefined;
  dataLayout: DataLayout;
  /** Named structs, variables and functions, by name and in the order of the text. */
  readonly structs: Map<string, StructType>;
  readonly globals: Map<string, GlobalVariable>;
  readonly functions: Map<string, IrFunction>;
  readonly namedMetadata: Map<string, MetadataNode[]>;
  /** Top-level lines kept as written: comdats and `module asm`. */
  readonly opaqueLines: string[];
}

/** A tuple `!{…}` or a specialized node such as `!DILocation(line: 3, scope: !7)`. */
export interface MetadataNode {
  readonly kind: "node";
  distinct: boolean;
  /** `DILocation`, `DISubprogram`, …; empty for a tuple. */
  tag: string;
  operands: Metadata[];
  /** For a specialized node, the field name of each operand; empty where it has none. */
  labels: string[];
}

export type Metadata =
  | MetadataNode
  | { readonly kind: "string"; readonly value: string }
  | { readonly kind: "value"; value: Value }
  /** `null`, or a field of a specialized node, as it was written. */
  | { readonly kind: "text"; readonly text: string };

/** By kind, without the `!`: `tbaa`, `dbg`, `llvm.loop`, `alias.scope`. */
export type Attachments = Map<string, MetadataNode>;
