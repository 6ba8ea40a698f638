/** The formulas of the parameters by which calls are told apart. */
import { Affine, type Variable } from "@hedron/polyhedra";
import {
  affineFormula,
  counter,
  countersOf,
  type Formula,
  longestRowsOf,
  printFormula,
  type Scop,
  type Statement,
  variablesOfFormula,
} from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { spanOver, widthOfBand } from "../../analysis/bounds.ts";
import { counterValue } from "../../analysis/rows.ts";
import type { Sizes } from "../workload/sizes.ts";

export interface Measures {
  /** The volumes of the boxes around the main statements, summed. */
  readonly work: Formula;
  /** Those that are not constant, of the heaviest statements first. */
  readonly lengths: readonly Formula[];
  /** The cells of the main statements' arrays, where those are products of lengths. */
  readonly areas: readonly Formula[];
  /** The lengths and areas that every main statement has. Where one of these is thin, so is the whole call. */
  readonly extents: readonly Formula[];
  /** The parameters that are both the length of a loop and the distance between rows. */
  readonly pitches: readonly Variable[];
}

const [mostTerms, mostLengths, mostAreas, mostPitches] = [4, 5, 3, 2];

/** Rows of a multiple of this many cells crowd the sets of a cache. */
export const crowdingPitch = 256;

export function remainderOf(pitch: Variable): Formula {
  return affineFormula(Affine.variable(pitch).mod(crowdingPitch));
}

export function measuresOf(scop: Scop, large: Sizes): Measures {
  const loops = new Map(scop.statements.map((statement) => [statement, lengthsOf(scop, statement)]));
  const keysOf = (statement: Statement): string[] => varying(loops.get(statement) ?? []).map(printFormula);
  const byWeight = scop.statements.toSorted((a, b) => large.shapeOf(b).instances - large.shapeOf(a).instances);
  // A statement whose loops are all among a heavier one's never has more instances than that.
  const main = byWeight
    .filter((each, at) => !byWeight.slice(0, at).some((other) => isSubMultiset(keysOf(each), keysOf(other))))
    .slice(0, mostTerms);
  const areas = main.flatMap((statement) =>
    accessesOf(statement).flatMap(({ subscripts }) => {
      const all = loops.get(statement) ?? [];
      const sides = varying(all.filter((_, depth) => subscripts.some((value) => value.mentions(counter(depth)))));
      return distinct(sides).length > 1 && sides.length < varying(all).length ? [productOf(sides)] : [];
    }),
  );
  const volumes = main.map((statement) => productOf(loops.get(statement) ?? []));
  const strides = scop.arrays.flatMap(({ storage }) => (storage.kind === "memory" ? storage.strides : []));
  const inLengths = new Set(volumes.flatMap(variablesOfFormula));
  const pitches = [...new Set(strides.flatMap(variablesOfFormula))].filter((name) => inLengths.has(name));
  const isInEvery = (measure: Formula): boolean => {
    const sides = varying(measure.kind === "product" ? measure.operands : [measure]).map(printFormula);
    return main.every((statement) => isSubMultiset(sides, keysOf(statement)));
  };
  const longest = longestRowsOf(scop);
  const lengths = distinct(main.flatMap((each) => varying(loops.get(each) ?? []).reverse()))
    .filter((length) => !variablesOfFormula(length).some((name) => longest.includes(name)))
    .slice(0, mostLengths);
  const chosenAreas = distinct(areas).slice(0, mostAreas);
  return {
    work: volumes.length === 1 ? volumes[0] : { kind: "sum", operands: volumes },
    lengths,
    pitches: pitches.slice(0, mostPitches),
    areas: chosenAreas,
    extents: [...lengths, ...chosenAreas].filter(isInEvery),
  };
}

/** For each counter. The choice comes before the guard's searches through data, so it cannot use their results. */
function lengthsOf({ parameters, inputs }: Scop, statement: Statement): Formula[] {
  const isScanned = (name: string): boolean =>
    parameters.some(
      (parameter) =>
        parameter.name === name &&
        inputs.some((input) => input.name === parameter.input && input.source.kind === "scan"),
    );
  return countersOf(statement).map((_, depth) => {
    const limits = [widthOfBand(statement, depth), spanOver(statement, counterValue(depth))]
      .flatMap((limit) => (limit?.kind === "min" ? limit.operands : (limit ?? [])))
      .filter((limit) => !variablesOfFormula(limit).some(isScanned));
    const operands = distinct(limits).filter(
      (limit, at, all) => !all.some((other, d) => isLess(other, limit) && (d < at || !isLess(limit, other))),
    );
    return operands.length > 1 ? { kind: "min", operands } : (operands[0] ?? affineFormula(Affine.constant(1)));
  });
}

/** Whether the first is no greater than the second, but for a constant, as long as no parameter is negative. */
function isLess(a: Formula, b: Formula): boolean {
  if (a === b || a.kind !== "affine" || b.kind !== "affine" || b.value.isConstant) return false;
  return !a.value.isConstant && b.value.minus(a.value).terms.every(({ coefficient }) => coefficient > 0n);
}

function varying(formulas: readonly Formula[]): Formula[] {
  return formulas.filter((formula) => variablesOfFormula(formula).length > 0);
}

function distinct(formulas: readonly Formula[]): Formula[] {
  return [...new Map(formulas.map((formula) => [printFormula(formula), formula])).values()];
}

function productOf(factors: readonly Formula[]): Formula {
  const isNumber = (each: Formula): boolean => each.kind === "affine" && each.value.isConstant;
  const scale = factors.reduce(
    (all, each) => (each.kind === "affine" && isNumber(each) ? all * each.value.constant : all),
    1n,
  );
  const others = factors.filter((each) => !isNumber(each));
  const operands = scale === 1n && others.length > 0 ? others : [affineFormula(Affine.constant(scale)), ...others];
  return operands.length === 1 ? operands[0] : { kind: "product", operands };
}

function isSubMultiset(some: readonly string[], all: readonly string[]): boolean {
  const count = (keys: readonly string[], key: string): number => keys.filter((each) => each === key).length;
  return some.every((key) => count(some, key) <= count(all, key));
}
