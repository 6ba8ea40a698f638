import { sameType, type Type } from "@hedron/ir";
import { spend } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  arrayNamed,
  depthOf,
  rewriteAccesses,
  type Scop,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { agreeOn } from "../case-splits.ts";
import { type Dataflow, readTouches, type Source } from "../dependences/dataflow.ts";
import { isLiveOut, isTemporary, reads, runsRightAfter, scalarsOf, touches, unlessCostly } from "./edits.ts";
import { copiesOwnCell, hasEffects, isFixedFrom, sameCell, shapeOf, spelledAlike } from "./expressions.ts";
import { dropRedundantWrites } from "./redundant-writes.ts";
import { evaluatedIn, sameValue } from "./same-value.ts";

/**
 * Lets a scalar live in the cell that its value ends in, which undoes promotion:
 *
 *     t = 0;  for (k …) t = t + x[k];  C[i] = t;        becomes        C[i] = 0;  for (k …) C[i] = C[i] + x[k];
 *
 * Failing that, it joins a scalar to another that it is copied to or from, as the phis of one variable are.
 *
 * The renaming is valid if every read keeps its value. By induction over time it is enough that
 *  - each read of the scalar still sees the same write, and
 *  - after each write of the scalar, the next access that the cell had before is a write.
 * Statements that turn into `C[i] = C[i]` disturb nothing, and do not count against either. The second condition also
 * means that the original stores to the cell anyway. Where a write of the scalar has a twin beside it, which stores
 * the same to the cell under the same predicate, it takes the twin's place.
 */
export function mapScalarsToCells(start: Dataflow): Dataflow {
  const refused = new Set<string>();
  const mapNext = (flow: Dataflow, homesOf: (scop: Scop, scalar: string) => Access[]): Dataflow | undefined => {
    for (const scalar of scalarsOf(flow.scop).filter((name) => !isLiveOut(flow.scop, name))) {
      spend(flow.scop.statements.length);
      for (const home of homesOf(flow.scop, scalar)) {
        const key = `${scalar} ${accessKey(home)}`;
        const mapped = refused.has(key) ? undefined : unlessCostly(() => moveScalar(flow, scalar, home), undefined);
        if (mapped !== undefined) return dropRedundantWrites(mapped);
        refused.add(key);
      }
    }
    return undefined;
  };
  for (let flow = start; ; ) {
    const next = mapNext(flow, memoryHomes) ?? mapNext(flow, scalarHomes);
    if (next === undefined) return flow;
    flow = next;
  }
}

function typeOf(scop: Scop, scalar: string): Type | undefined {
  const { storage } = arrayNamed(scop, scalar);
  return storage.kind === "temporary" ? storage.type : undefined;
}

/**
 * The cells that the scalar's readers and twins write, if all its statements can name them. Plain copies come first.
 * A lone variable in memory is no better a home than a register, unless a loop hands the value on through it.
 */
function memoryHomes(scop: Scop, scalar: string): Access[] {
  const web = scop.statements.filter((statement) => touches(statement, scalar));
  const type = typeOf(scop, scalar);
  const fits = ({ write, value }: Statement): boolean =>
    type !== undefined &&
    (sameType(type, value.type) ||
      ("bits" in type &&
        "bits" in value.type &&
        type.bits === value.type.bits &&
        type.bits === 8 * arrayNamed(scop, write.array).cellBytes));
  const isTwin = (store: Statement): boolean =>
    store.predicate !== undefined &&
    web.some(({ predicate, value }) => predicate && shapeOf(value) === shapeOf(store.value));
  const isWorthIt = (store: Statement): boolean =>
    store.write.subscripts.length > 0 ||
    (depthOf(store) > 0 && web.some(({ value }) => value.kind === "read" && value.access.array === store.write.array));
  return scop.statements
    .filter((store) => web.includes(store) || isTwin(store))
    .filter((store) => !isTemporary(scop, store.write.array) && isWorthIt(store) && fits(store))
    .filter((store) => web.every((other) => isFixedFrom(sharedDepth(store, other), store)))
    .sort((a, b) => Number(b.value.kind === "read") - Number(a.value.kind === "read"))
    .map(({ write }) => write);
}

/** The scalars that this one is copied to, or that get the same values. */
function scalarHomes(scop: Scop, scalar: string): Access[] {
  const type = typeOf(scop, scalar)?.text;
  const others = new Set(scalarsOf(scop).filter((name) => name !== scalar && typeOf(scop, name)?.text === type));
  const values = scop.statements.filter(({ write }) => write.array === scalar).map(({ value }) => value);
  const fed = scop.statements.filter(
    (statement) =>
      reads(statement, scalar) &&
      (statement.value.kind === "read" ||
        values.some((value) => spelledAlike(value, statement.value, statement.domain))),
  );
  const accesses = [
    ...fed.map(({ write }) => write),
    ...values.flatMap((value) => (value.kind === "read" ? value.access : [])),
  ];
  return accesses.filter(({ array }) => others.has(array));
}

function moveScalar(flow: Dataflow, scalar: string, home: Access): Dataflow | undefined {
  const { scop } = flow;
  const web = scop.statements.filter((statement) => touches(statement, scalar));
  const moved = new Map(
    web.map((old) => [old, rewriteAccesses(old, (access) => (access.array === scalar ? home : access))]),
  );
  const renamed = (old: Statement): Statement => moved.get(old) ?? old;
  const isDefinition = (old: Statement): boolean => old.write.array === scalar;

  const twins = new Map(web.filter(isDefinition).map((definition) => [definition, twinOf(flow, definition, home)]));
  const replaced = new Set(twins.values());
  spend(scop.statements.length);
  const kept = scop.statements.filter((old) => !replaced.has(old));
  const disturbing = flow.with(kept.filter((old) => isDefinition(old) || !copiesOwnCell(renamed(old))).map(renamed));
  const keepsItsSources = (old: Statement): boolean =>
    readTouches(old)
      .filter(({ access }) => access.array === scalar)
      .every((read) => sameSources(flow.sources(read, read.access), disturbing.sources(read, home)));

  const mayEndThere = isTemporary(scop, home.array) && !isLiveOut(scop, home.array);
  const findsCellDead = (definition: Statement): boolean =>
    copiesOwnCell(definition) ||
    flow.fates(definition).every(({ kind }) => kind === "overwritten" || (kind === "final" && mayEndThere));

  const isValid =
    web.every(keepsItsSources) &&
    [...twins].every(([definition, twin]) => twin !== undefined || findsCellDead(renamed(definition)));
  return isValid ? flow.with(kept.map(renamed)) : undefined;
}

function twinOf(flow: Dataflow, definition: Statement, home: Access): Statement | undefined {
  const { predicate, value } = definition;
  if (predicate === undefined) return undefined;
  const domain = definition.domain.intersect(flow.known);
  return flow
    .writersOf(home.array)
    .find(
      (store) =>
        store.predicate !== undefined &&
        !hasEffects(store) &&
        sameCell(store.write, home, domain) &&
        (runsRightAfter(flow, store, definition) || runsRightAfter(flow, definition, store)) &&
        sameValue(flow, evaluatedIn(store, store.predicate), evaluatedIn(definition, predicate), domain) &&
        sameValue(flow, evaluatedIn(store, store.value), evaluatedIn(definition, value), domain),
    );
}

/** A read of a scalar that was never written must not become a read of memory, which might fault. */
function sameSources(before: readonly Source[], after: readonly Source[]): boolean {
  return before.every(
    (old) =>
      old.writer !== undefined &&
      after.every(({ where, writer, instance }) => {
        const sameWriter = writer?.name === old.writer?.name;
        if (sameWriter && instance.every((value, depth) => value.equals(old.instance[depth]))) return true;
        const common = old.where.intersect(where);
        return common.isEmpty() || (sameWriter && agreeOn(common, instance, old.instance));
      }),
  );
}
