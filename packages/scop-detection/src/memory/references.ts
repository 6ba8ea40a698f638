/** The places that loads and stores touch, as byte offsets from a base. */
import { accessedType, addressOf, type Instruction, type Load, type Store, type Type, type Value } from "@hedron/ir";
import type { IntegerSet, Polyhedron } from "@hedron/polyhedra";
import { usualValue } from "../evolution/parameters.ts";
import type { Polynomial } from "../evolution/polynomial.ts";
import { type Base, type Choice, constant, type Symbolic, sum } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { blaming, Declined } from "../rejection.ts";
import { type AddressSum, addressSumOf, type Steps, stepsFromBase } from "./address-sums.ts";
import { type Alternative, chosenAddressesOf } from "./chosen-addresses.ts";
import { underlyingPointer } from "./pointers.ts";

export interface Reference {
  readonly instruction: Instruction;
  readonly base: Base;
  readonly offset: Polynomial;
  /** The case of the instruction's address that this is, and the instances that fall under it. */
  readonly where: Polyhedron;
  readonly domain: IntegerSet;
  readonly type: Type;
  readonly bytes: bigint;
  readonly alignment: number;
  readonly writes: boolean;
  /** Set if data choose among several addresses: how they decide for this one. */
  readonly choices?: readonly Choice[];
  /** The address is affine only by cases or presumptions, so LLVM does not see how the innermost loop moves it. */
  readonly isObscure?: boolean;
}

/** An access whose address is not affine. */
export interface IndirectReference extends Steps {
  readonly instruction: Load | Store;
  /** Of the steps from the base. */
  readonly sum: AddressSum;
}

/** The pointer's cases, if each is affine in the counters. Their needs become assumptions. */
export function affinePointer(modelling: Modelling, pointer: Value, user: Instruction): Symbolic | undefined {
  const { region, control, evolution, premises } = modelling;
  const { domain } = control.reachOf(user.parent);
  const found = evolution.at(pointer, region.loopOf(user.parent));
  const address = found && premises.prune(found, domain);
  if (!address?.pieces.every(({ value }) => value.isLinearInCounters)) return undefined;
  blaming(user, () => premises.require(address.needs, domain));
  return address;
}

export function referencesOf(modelling: Modelling, instruction: Load | Store): Reference[] | undefined {
  const { layout } = modelling.region.facts;
  const { domain } = modelling.control.reachOf(instruction.parent);
  const type = accessedType(instruction);
  const common = {
    instruction,
    type,
    bytes: BigInt(layout.storeSizeOf(type)),
    alignment: instruction.alignment ?? layout.alignOf(type),
    writes: instruction.opcode === "store",
  };
  const loop = modelling.region.loopOf(instruction.parent);
  const cases = ({ pieces, needs }: Symbolic, choices?: readonly Choice[]): Reference[] => {
    const isObscure =
      choices !== undefined ||
      // LLVM tries a stride of one cell itself, but not one that is given in bytes.
      needs.some(({ reason, least }) => reason === usualValue && least !== 1n) ||
      pieces.some(({ where }) => loop && where.variables().includes(modelling.region.counterOf(loop)));
    return pieces.flatMap(({ where, value, base }) =>
      base ? { ...common, base, offset: value, where, domain: domain.intersect(where), choices, isObscure } : [],
    );
  };
  const address = affinePointer(modelling, addressOf(instruction), instruction);
  if (address) return cases(address);
  const alternatives =
    alternativesOf(modelling, instruction) ??
    (modelling.region.facts.isBasic ? undefined : chosenAddressesOf(modelling, instruction));
  return alternatives?.flatMap(({ address, choices }) => {
    blaming(instruction, () => modelling.premises.require(address.needs, domain));
    return cases(address, choices);
  });
}

/** LLVM merges the stores in the two arms of an `if` into one, through a choice of pointers. This takes it apart. */
function alternativesOf(
  { region, control, evolution, premises }: Modelling,
  access: Load | Store,
): Alternative[] | undefined {
  const { layout, loops } = region.facts;
  const scope = region.loopOf(access.parent);
  const chooser = region.definition(underlyingPointer(addressOf(access), layout));
  if (!chooser || region.loopOf(chooser.parent) !== scope) return undefined;
  let bytes = constant(0n);
  for (let pointer = addressOf(access); pointer !== chooser && "operands" in pointer; [pointer] = pointer.operands) {
    const step = evolution.bytesOf(pointer, scope);
    if (!step) return undefined;
    bytes = sum(bytes, step);
  }
  const isJoin = chooser.opcode === "phi" && !loops.loopAt(chooser.parent);
  const joined = isJoin ? control.edgesInto(chooser.parent).map(({ from }) => chooser.blocks.indexOf(from)) : [];
  const alternatives = [];
  for (const operand of chooser.opcode === "select" ? [1, 2] : joined) {
    const { domain } = control.reachOf(access.parent);
    const pointer = evolution.at(chooser.operands[operand], scope);
    const address = pointer && premises.prune(sum(pointer, bytes), domain);
    if (address?.pieces.length !== 1 || !address.pieces[0].value.isLinearInCounters) return undefined;
    alternatives.push({ choices: [{ chooser, operand }], address });
  }
  return alternatives.length > 0 ? alternatives : undefined;
}

/** Why an address is not affine: its base, or its subscripts. */
export function notAffine({ region, evolution }: Modelling, pointer: Value, user: Instruction): Declined {
  const base = evolution.at(underlyingPointer(pointer, region.facts.layout), region.loopOf(user.parent));
  return new Declined(base ? "non-affine-access" : "variant-base", user);
}

export function indirectReference(modelling: Modelling, access: Load | Store): IndirectReference {
  const steps = stepsFromBase(modelling, addressOf(access), access);
  if (!steps) throw notAffine(modelling, addressOf(access), access);
  return { ...steps, instruction: access, sum: addressSumOf(modelling, steps.offset, steps.indices, access) };
}

/** The read of the row pointer through which a reference goes. */
export function tableReference(reference: Reference): Reference | undefined {
  if (reference.base.kind !== "row") return undefined;
  const { load, table, offset } = reference.base;

  const alignment = load.alignment ?? 8;
  return { ...reference, instruction: load, base: table, offset, type: load.type, bytes: 8n, alignment, writes: false };
}
