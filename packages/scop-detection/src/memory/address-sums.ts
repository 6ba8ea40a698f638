/**
 * An address that depends on data, split into what is affine and what is not. In `x[column[k] * m + v]` that shows
 * consecutive values of v to name adjacent cells, whatever the column.
 */
import type { Instruction, Value } from "@hedron/ir";
import { Polynomial } from "../evolution/polynomial.ts";
import type { Base, Need } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";
import { blaming } from "../rejection.ts";
import { addressStep } from "./pointers.ts";

/** affine + Σ index·scale in bytes, where each index is read as signed and no scale depends on a counter. */
export interface AddressSum {
  readonly affine: Polynomial;
  readonly terms: readonly { readonly index: Value; readonly scale: Polynomial }[];
}

interface Parts extends AddressSum {
  readonly needs: readonly Need[];
}

const deepestLook = 12;

/** For offset + Σ index·scale, as `user` sees it. */
export function addressSumOf(
  modelling: Modelling,
  offset: Polynomial,
  indices: readonly { readonly index: Value; readonly scale: bigint }[],
  user: Instruction,
): AddressSum {
  const { region, control, premises } = modelling;
  const splitter = new Splitter(modelling, user);
  const parts = indices.map(({ index, scale }) =>
    scaled(region.facts.isBasic ? unsplit(index) : splitter.split(index), Polynomial.constant(scale)),
  );
  const { needs, ...sum } = parts.reduce(added, { affine: offset, terms: [], needs: [] });
  blaming(user, () => premises.require(needs, control.reachOf(user.parent).domain));
  return sum;
}

/** a - b in bytes, for two pointers into one object of which at least one depends on data. */
export function gapByData(modelling: Modelling, a: Value, b: Value, user: Instruction): AddressSum | undefined {
  const [to, from] = [a, b].map((pointer) => stepsFromBase(modelling, pointer, user));
  if (!to || !from || to.base.key !== from.base.key || to.indices.length + from.indices.length === 0) return undefined;
  const backward = from.indices.map(({ index, scale }) => ({ index, scale: -scale }));
  return addressSumOf(modelling, to.offset.minus(from.offset), [...to.indices, ...backward], user);
}

/** base + offset + Σ index·scale */
export interface Steps {
  readonly base: Extract<Base, { kind: "fixed" }>;
  readonly offset: Polynomial;
  readonly indices: readonly { readonly index: Value; readonly scale: bigint }[];
}

/** The way to the pointer from the last affine one that it derives from. */
export function stepsFromBase(modelling: Modelling, pointer: Value, user: Instruction): Steps | undefined {
  const { region, control, evolution, premises } = modelling;
  const { domain } = control.reachOf(user.parent);
  const found = evolution.at(pointer, region.loopOf(user.parent));
  const address = found && premises.prune(found, domain);
  const [{ base, value } = {}, ...others] = address?.pieces ?? [];
  if (address && others.length === 0 && base?.kind === "fixed" && value?.isLinearInCounters) {
    blaming(user, () => premises.require(address.needs, domain));
    return { base, offset: value, indices: [] };
  }
  const step = addressStep(pointer, region.facts.layout);
  const before = step && stepsFromBase(modelling, step.pointer, user);
  return (
    before && { ...before, offset: before.offset.shifted(step.bytes), indices: [...step.indices, ...before.indices] }
  );
}

class Splitter {
  constructor(
    private readonly modelling: Modelling,
    private readonly user: Instruction,
  ) {}

  /** Whole, unless a part of it is affine and moves. */
  split(value: Value, depth = 0): Parts {
    const affine = this.asAffine(value);
    const instruction = affine || depth > deepestLook ? undefined : this.modelling.region.definition(value);
    const parts = instruction && this.ofOperands(instruction, (operand) => this.split(operand, depth + 1));
    return affine ?? (parts?.affine.varies && parts.affine.isLinearInCounters ? parts : unsplit(value));
  }

  /** An operation without overflow gives the same number in 64 bits, and there overflow does not matter. */
  private ofOperands(instruction: Instruction, split: (operand: Value) => Parts): Parts | undefined {
    const { opcode, flags, operands, type } = instruction;
    const [a, b] = operands;
    if (opcode === "sext" || (opcode === "zext" && flags.has("nneg"))) return split(a);
    if (!flags.has("nsw") && !flags.has("disjoint") && !(type.kind === "integer" && type.bits === 64)) return undefined;
    if (opcode === "add" || flags.has("disjoint")) return added(split(a), split(b));
    if (opcode === "sub") return added(split(a), scaled(split(b), Polynomial.constant(-1)));
    if (opcode === "shl" && b.kind === "integer" && b.value >= 0n && b.value < 31n)
      return scaled(split(a), Polynomial.constant(2n ** b.value));
    for (const [moving, other] of opcode === "mul" ? [operands, [b, a]] : []) {
      const factor = this.asAffine(other);
      if (factor && !factor.affine.varies) {
        const product = scaled(split(moving), factor.affine);
        return { ...product, needs: [...product.needs, ...factor.needs] };
      }
    }
    return undefined;
  }

  /** Narrow integers do wrap in practice. */
  private asAffine(value: Value): Parts | undefined {
    const { region, control, evolution, premises } = this.modelling;
    const { parent } = this.user;
    const bits = region.facts.layout.bitsOf(value.type);
    const found = bits >= 32 ? evolution.at(value, region.loopOf(parent)) : undefined;
    const number = found && bits < 64 ? evolution.arithmetic(bits, parent).read(found, "signed") : found;
    const { pieces = [], needs = [] } = number ? premises.prune(number, control.reachOf(parent).domain) : {};
    const isPlain = pieces.length === 1 && pieces[0].value.isLinearInCounters;
    return isPlain ? { affine: pieces[0].value, terms: [], needs } : undefined;
  }
}

function unsplit(index: Value): Parts {
  return { affine: Polynomial.zero, terms: [{ index, scale: Polynomial.constant(1) }], needs: [] };
}

function added(a: Parts, b: Parts): Parts {
  return { affine: a.affine.plus(b.affine), terms: [...a.terms, ...b.terms], needs: [...a.needs, ...b.needs] };
}

function scaled({ affine, terms, needs }: Parts, factor: Polynomial): Parts {
  return {
    affine: affine.times(factor),
    terms: terms.map(({ index, scale }) => ({ index, scale: scale.times(factor) })),
    needs,
  };
}
