/**
 * Matches a file that Polly wrote with a region. Polly has its own names and its own order for parameters, arrays and
 * reads, and counts every loop from zero, so an edited access cannot be told from another view of the same one. Only the
 * schedule and the context are therefore taken, and only if the domains and the accesses are the region's.
 */
import { Affine, type IntegerSet, parametricMinimum, type Variable } from "@hedron/polyhedra";
import type { Access } from "../expression.ts";
import type { Scop, Statement } from "../model.ts";
import { arrayNamed, countersOf } from "../statement.ts";
import { type JscopDocument, JscopError, listedAccesses } from "./document.ts";
import { type CounterShift, NotationReader, type ParameterMatch, parametersOf } from "./functions.ts";
import { areEqualOn, type Match } from "./match.ts";

const mostParameterMatches = 720;
const advice = "of a file that Polly wrote, only the schedule may differ from the region's; export it with Hedron";

export function isPollys({ statements }: JscopDocument): boolean {
  return statements.some(({ schedule }) => /\{\s*(Copy)?Stmt/.test(schedule));
}

/** One of the file's statements, as one of the model's. */
interface Fit {
  readonly place: number;
  readonly shift?: CounterShift;
  /** For each access, its array and a name for its kind and subscripts. */
  readonly theirs: readonly Use[];
  readonly ours: readonly Use[];
}

type Use = readonly [array: string, role: string];

/** Both tools list things much in the program's order, so a match in order wins; any other must be the only one. */
export function matchPollyFile(scop: Scop, document: JscopDocument): Match {
  const found: { reader: NotationReader; fits: Fit[] }[] = [];
  const refusals: JscopError[] = [];
  let tried = 0;
  for (const parameters of parameterMatches(
    usedParameters(scop, document),
    scop.parameters.map(({ name }) => name),
  )) {
    if (++tried > mostParameterMatches) throw new JscopError("context", `has too many parameters to match; ${advice}`);
    const reader = new NotationReader(scop, document.context, parameters);
    try {
      found.push({ reader, fits: fitStatements(scop, document, reader) });
      if (tried === 1) break;
    } catch (error) {
      if (!(error instanceof JscopError)) throw error;
      refusals.push(error);
    }
  }
  // With the wrong parameters, the domains differ. Any other cause says more.
  if (found.length === 0) throw refusals.find(({ message }) => !message.includes(".domain: ")) ?? refusals[0];
  if (found.length > 1)
    throw new JscopError("context", "is ambiguous: its parameters fit the region's in several ways");
  const [{ reader, fits }] = found;
  const statements = fits.map(({ place, shift }, index) => {
    const [key, { schedule }] = [`statements[${place}]`, document.statements[place]];
    return { key, schedule: reader.functionOn(scop.statements[index], `${key}.schedule`, schedule, shift), edits: [] };
  });
  return { context: reader.context, arrays: new Map(), statements };
}

/** One that only gives the length of a row may be a parameter for one tool and not for the other. */
function usedParameters(scop: Scop, { context, statements }: JscopDocument): Variable[] {
  const texts = statements.flatMap(({ domain, schedule, accesses }) => [
    domain,
    schedule,
    ...accesses.map(({ relation }) => relation),
  ]);
  const words = new Set(texts.flatMap((text = "") => text.slice(text.indexOf("{")).match(/[A-Za-z_][\w']*/g) ?? []));
  const used = parametersOf(context).filter((name) => words.has(name));
  if (used.length <= scop.parameters.length) return used;
  throw new JscopError("context", `has ${used.length} parameters, but the region has ${scop.parameters.length}`);
}

/** All one-to-one matches, that by position first. */
function* parameterMatches(theirs: readonly Variable[], ours: readonly Variable[]): Generator<ParameterMatch> {
  if (theirs.length === 0) return yield new Map();
  for (const [at, own] of ours.entries()) {
    for (const rest of parameterMatches(theirs.slice(1), ours.toSpliced(at, 1)))
      yield new Map([[theirs[0], own], ...rest]);
  }
}

/** In the model's order. */
function fitStatements(scop: Scop, document: JscopDocument, reader: NotationReader): Fit[] {
  const fits: Fit[] = [];
  for (const [index, statement] of scop.statements.entries()) {
    const free = [...document.statements.keys()].filter((place) => !fits.some((fit) => fit.place === place));
    const attempt = (place: number): Fit | JscopError => fitStatement(scop, statement, document, place, reader);
    const inOrder = attempt(free.includes(index) ? index : free[0]);
    if (inOrder instanceof JscopError) {
      const others = free.map(attempt).filter((each): each is Fit => !(each instanceof JscopError));
      if (others.length === 0) throw inOrder;
      if (others.length > 1) throw new JscopError("statements", `are ambiguous: several could be ${statement.name}`);
      fits.push(others[0]);
    } else {
      fits.push(inOrder);
    }
  }
  if (rolesOfArrays(fits.flatMap(({ theirs }) => theirs)) === rolesOfArrays(fits.flatMap(({ ours }) => ours)))
    return fits;
  throw new JscopError("arrays", `are not used as the region's are; ${advice}`);
}

/** Equal for two lists exactly if a one-to-one renaming of the arrays turns one set of uses into the other. */
function rolesOfArrays(uses: readonly Use[]): string {
  const roles = new Map<string, Set<string>>();
  for (const [array, role] of uses) roles.set(array, (roles.get(array) ?? new Set<string>()).add(role));
  return JSON.stringify([...roles.values()].map((each) => `${[...each].sort()}`).sort());
}

function fitStatement(
  scop: Scop,
  statement: Statement,
  { statements }: JscopDocument,
  place: number,
  reader: NotationReader,
): Fit | JscopError {
  const [key, { domain = "{}", accesses }] = [`statements[${place}]`, statements[place]];
  const instances = reader.instancesOf(statement);
  const listed = reader.domainFor(statement, `${key}.domain`, domain);
  const shift =
    listed && !listed.equals(instances) ? shiftBetween(listed, instances, countersOf(statement)) : undefined;
  if (!listed?.substitute(shift ?? new Map()).equals(instances)) {
    return new JscopError(`${key}.domain`, `is not that of the region's ${statement.name}; ${advice}`);
  }
  const own = listedAccesses(statement);
  const roleOf = (kind: string | undefined, subscripts: readonly Affine[]): string | undefined => {
    const views = (access: Access): (readonly Affine[])[] => [access.subscripts, ...flattened(scop, access)];
    const at = own.findIndex(
      (each) => each.kind === kind && views(each.access).some((view) => areEqualOn(instances, view, subscripts)),
    );
    return at < 0 ? undefined : `${statement.name} ${at}`;
  };
  const theirs: Use[] = [];
  for (const [at, { kind, relation }] of accesses.entries()) {
    const entry = `${key}.accesses[${at}]`;
    const pieces = reader.functionOn(statement, `${entry}.relation`, relation, shift);
    const role = pieces.length === 1 ? roleOf(kind, pieces[0].values) : undefined;
    if (role === undefined) return new JscopError(entry, `is no access of the region's ${statement.name}; ${advice}`);
    theirs.push([pieces[0].name, role]);
  }
  const ours = own.map(({ kind, access }): Use => [access.array, `${roleOf(kind, access.subscripts)}`]);
  if (ours.every(([, role]) => theirs.some(([, other]) => other === role))) return { place, shift, theirs, ours };
  return new JscopError(`${key}.accesses`, `lack one of the region's ${statement.name}; ${advice}`);
}

/**
 * The shift that makes each of their loops start where ours does. For `j` from `i` on, which Polly counts from 0, their
 * second counter is our i1 − i0.
 */
function shiftBetween(theirs: IntegerSet, ours: IntegerSet, counters: readonly Variable[]): CounterShift | undefined {
  const shift = new Map<Variable, Affine>();
  for (const [depth, name] of counters.entries()) {
    const [theirStart, ourStart] = [theirs, ours].map((set) => {
      const least = parametricMinimum(set, counters.slice(depth));
      const starts = least.kind === "bounded" ? least.pieces.map(({ values }) => values[0]) : [];
      return starts.every((start) => start.equals(starts[0])) ? starts.at(0) : undefined;
    });
    if (!theirStart || !ourStart) return undefined;
    shift.set(name, Affine.variable(name).minus(ourStart).plus(theirStart.substitute(shift)));
  }
  return shift;
}

/** The single subscript that Polly 22 gives an array whose rows have a constant length, if this is one. */
function flattened(scop: Scop, { array, subscripts }: Access): Affine[][] {
  const { storage, cellBytes } = arrayNamed(scop, array);
  if (storage.kind !== "memory") return [];
  const terms = storage.strides.flatMap((stride, d) =>
    stride.kind === "affine" && stride.value.isConstant ? subscripts[d].times(stride.value.constant) : [],
  );
  return terms.length > 1 && terms.length === subscripts.length ? [[Affine.sum(terms).floorDiv(cellBytes)]] : [];
}
