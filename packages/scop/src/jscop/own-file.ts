/** Matches a file that Hedron wrote, and in which any access may have been edited, with its region. */
import type { Access } from "../expression.ts";
import type { Scop, Statement } from "../model.ts";
import { type NamedArray, readArrays } from "./arrays.ts";
import { islNames, type JscopDocument, JscopError, type ListedStatement, listedAccesses } from "./document.ts";
import { NotationReader, parametersOf } from "./functions.ts";
import { type EditedAccess, type Match, namesSameCells } from "./match.ts";

export function matchOwnFile(scop: Scop, document: JscopDocument): Match {
  const places = placesOfStatements(scop, document);
  const reader = readerFor(scop, document, places);
  const arrays = readArrays(scop, document.arrays ?? []);
  const statements = scop.statements.map((statement, index) => {
    const [key, listed] = [`statements[${places[index]}]`, document.statements[places[index]]];
    const edits = editsOf(statement, key, listed, reader, arrays);
    return { key, schedule: reader.functionOn(statement, `${key}.schedule`, listed.schedule), edits };
  });
  return { context: reader.context, arrays, statements };
}

/** Where the file has each of the model's statements: by name if it has all their names, and otherwise in order. */
function placesOfStatements({ statements }: Scop, document: JscopDocument): number[] {
  const names = [...islNames(statements.map(({ name }) => name)).values()];
  const places = names.map((own) => document.statements.findIndex(({ name }) => name === own));
  return places.includes(-1) ? [...places.keys()] : places;
}

/**
 * flang 19 names the parameters differently from run to run, but their order stays. So names count only if the file's
 * domains are the region's by name, and are not by position.
 */
function readerFor(scop: Scop, { context, statements }: JscopDocument, places: readonly number[]): NotationReader {
  const [theirs, ours] = [parametersOf(context), scop.parameters.map(({ name }) => name)];
  if (theirs.length !== ours.length) {
    throw new JscopError("context", `has ${theirs.length} parameters, but the region has ${ours.length}`);
  }
  const byPosition = new NotationReader(scop, context, new Map(theirs.map((name, index) => [name, ours[index]])));
  const named = new Map([...islNames(ours)].map(([own, listed]) => [listed, own]));
  if (!theirs.every((name) => named.has(name)) || `${theirs}` === `${[...named.keys()]}`) return byPosition;
  const givesOwnDomains = (reader: NotationReader): boolean =>
    scop.statements.every((statement, index) => {
      const { domain = "{}" } = statements[places[index]];
      const listed = reader.domainFor(statement, `statements[${places[index]}].domain`, domain);
      return listed?.equals(reader.instancesOf(statement));
    });
  const byName = new NotationReader(scop, context, named);
  return !givesOwnDomains(byPosition) && givesOwnDomains(byName) ? byName : byPosition;
}

function editsOf(
  statement: Statement,
  key: string,
  { accesses }: ListedStatement,
  reader: NotationReader,
  arrays: ReadonlyMap<string, NamedArray>,
): EditedAccess[] {
  const own = listedAccesses(statement).map(({ access }) => access);
  if (accesses.length !== own.length) {
    throw new JscopError(`${key}.accesses`, `has ${accesses.length} entries, but the statement has ${own.length}`);
  }
  const entries = accesses.map(({ relation }, at) => {
    const place = `${key}.accesses[${at}].relation`;
    return { key: place, pieces: reader.functionOn(statement, place, relation) };
  });
  const writeAt = accesses.findLastIndex(({ kind }) => kind === "write");
  const [write] = entries.splice(writeAt, 1);
  const instances = reader.instancesOf(statement);
  const arrayOf = (at: number): string => arrays.get(entries[at].pieces[0]?.name)?.array.name ?? "";
  const isSame = (at: number, access: Access): boolean => {
    const { pieces } = entries[at];
    return (
      pieces.length === 1 && namesSameCells(access, { array: arrayOf(at), subscripts: pieces[0].values }, instances)
    );
  };
  const edited = editedReads(`${key}.accesses`, own.slice(0, -1), arrayOf, isSame);
  return [...edited.map(([at, replaces]) => ({ ...entries[at], replaces })), { ...write, replaces: own.length - 1 }];
}

/**
 * Pairs each edited entry with the read that it replaces. Entries that name the statement's reads, in any order, are no
 * edit. Otherwise an entry replaces the read at its place, as long as the order is evidently the statement's: the arrays
 * come in the same order, or no read has moved. In another order, only a single edit within its array is beyond doubt.
 */
function editedReads(
  key: string,
  reads: readonly Access[],
  arrayOf: (entry: number) => string,
  isSame: (entry: number, read: Access) => boolean,
): [entry: number, read: number][] {
  const differing = [...reads.keys()].filter((at) => !isSame(at, reads[at]));
  const missing = new Set(differing);
  const novel = differing.filter((entry) => !missing.delete([...missing].find((at) => isSame(entry, reads[at])) ?? -1));
  if (novel.length === 0) return [];
  const isInOrder = novel.length === differing.length || differing.every((at) => arrayOf(at) === reads[at].array);
  if (isInOrder) return differing.map((at) => [at, at]);
  const [[entry], [read]] = [novel, [...missing]];
  if (novel.length === 1 && arrayOf(entry) === reads[read].array) return [[entry, read]];
  throw new JscopError(
    key,
    "are ambiguous: some reads have moved and others have changed, so it is unclear which replaces which",
  );
}
