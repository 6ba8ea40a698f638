/** The freedoms that LLVM has with floating point, by which two runs of one statement may give different bits. */
import { fastMathFlags } from "@hedron/ir";
import { type Expression, nodesOf, type Scop } from "@hedron/scop";
import { hasVectorForm } from "./emit/calls.ts";

export function isRelaxed(node: Expression): boolean {
  return "flags" in node && fastMathFlags.some((flag) => node.flags.includes(flag));
}

/** Under `-fveclib`, of which the IR says nothing yet, vector code calls a library whose `sin` has other bits. */
export function isInexactCall(node: Expression): boolean {
  return node.kind === "call" && node.type.kind === "float" && !hasVectorForm(node);
}

function mayGiveEitherZero(node: Expression): boolean {
  return node.kind === "call" && /^(llvm\.m(in|ax)(imum)?num\.|fm(in|ax))/.test(node.callee);
}

/** Whether all versions of the region give the same bits, apart from which NaN a result is. */
export function hasOneResult({ statements }: Scop): boolean {
  const isFree = (node: Expression): boolean =>
    "flags" in node && fastMathFlags.some((flag) => flag !== "contract" && node.flags.includes(flag));
  return !nodesOf(...statements.flatMap(({ predicate, value }) => [predicate, value])).some(
    (node) => isFree(node) || isInexactCall(node) || mayGiveEitherZero(node),
  );
}
