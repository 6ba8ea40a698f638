/** LLVM's names for operations, comparisons and flags. */

export const integerOpcodes = [
  "add",
  "sub",
  "mul",
  "sdiv",
  "udiv",
  "srem",
  "urem",
  "shl",
  "lshr",
  "ashr",
  "and",
  "or",
  "xor",
] as const;

export const floatOpcodes = ["fadd", "fsub", "fmul", "fdiv", "frem"] as const;

export const castOpcodes = [
  "trunc",
  "zext",
  "sext",
  "fptrunc",
  "fpext",
  "fptoui",
  "fptosi",
  "uitofp",
  "sitofp",
  "ptrtoint",
  "ptrtoaddr",
  "inttoptr",
  "bitcast",
  "addrspacecast",
] as const;

export const integerPredicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] as const;

export const floatPredicates = [
  "false",
  "oeq",
  "ogt",
  "oge",
  "olt",
  "ole",
  "one",
  "ord",
  "ueq",
  "ugt",
  "uge",
  "ult",
  "ule",
  "une",
  "uno",
  "true",
] as const;

export const fastMathFlags = ["fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"] as const;

/** In the order in which LLVM prints them. */
export const allFlags = [
  "inbounds",
  "nusw",
  "nuw",
  "nsw",
  "exact",
  "disjoint",
  "nneg",
  "samesign",
  ...fastMathFlags,
] as const;

export type BinaryOpcode = (typeof integerOpcodes)[number] | (typeof floatOpcodes)[number];

export type CastOpcode = (typeof castOpcodes)[number];

export type IntegerPredicate = (typeof integerPredicates)[number];

export type FloatPredicate = (typeof floatPredicates)[number];

/** The reader expands `fast`: the set then holds it and each flag that it implies. */
export type Flag = (typeof allFlags)[number];
