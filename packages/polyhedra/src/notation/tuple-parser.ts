/**
 * Sets and relations in isl's notation.
 *
 *     text       = [ "[" [ name { "," name } ] "]" "->" ] "{" [ entry { ";" entry } [ ";" ] ] "}"
 *     entry      = tuple [ "->" tuple ] [ ":" [ formula ] ]
 *     tuple      = [ name ] "[" [ coordinate { "," coordinate } ] "]" | [ name ] "[" tuple "->" tuple "]"
 *     coordinate = new name [ "=" sum ] | sum
 */
import { Affine } from "../affine.ts";
import { IntegerSet } from "../integer-set.ts";
import { type Entry, slot, type Tuple } from "../tuples/tuple-table.ts";
import { ExpressionParser, everywhere, type Scope } from "./expression-parser.ts";
import { both, compare, FormulaParser } from "./formula-parser.ts";
import { Tokens } from "./tokens.ts";

/** Reads a set, whose entries have one tuple, or a relation, whose entries have two. */
export function parseTuples(text: string, tupleCount: 1 | 2): Entry[] {
  const tokens = new Tokens(text);
  const hasParameters = tokens.peek().text === "[";
  const parameters = hasParameters ? bracketed(tokens, () => tokens.expectName()) : [];
  if (hasParameters) tokens.expect("->");
  tokens.expect("{");
  const entries: Entry[] = [];
  while (tokens.peek().text !== "}") {
    entries.push(readEntry(tokens, parameters, tupleCount));
    if (!tokens.accept(";")) break;
  }
  tokens.expect("}");
  tokens.expectEnd();
  return entries;
}

function bracketed<Item>(tokens: Tokens, readItem: () => Item): Item[] {
  tokens.expect("[");
  const items = tokens.peek().text === "]" ? [] : tokens.list(readItem);
  tokens.expect("]");
  return items;
}

function readEntry(tokens: Tokens, parameters: readonly string[], tupleCount: number): Entry {
  const declared = new Map(parameters.map((name) => [name, Affine.variable(name)]));
  const scope: Scope = (name) => declared.get(name);
  let set = IntegerSet.universe;

  /** Returns the name that the coordinate declares, if any. */
  const readCoordinate = (variable: Affine): string => {
    const { kind, text } = tokens.peek();
    const isNew = kind === "name" && !declared.has(text) && [",", "]", "="].includes(tokens.peek(1).text);
    if (isNew) tokens.next();
    if (!isNew || tokens.accept("=")) {
      set = both(
        tokens,
        set,
        compare(tokens, everywhere(variable), "=", new ExpressionParser(tokens, scope).integer()),
      );
    }
    if (isNew) declared.set(text, variable);
    return isNew ? text : "";
  };

  /** A nested tuple is read as a flat one, of the coordinates of its two parts. */
  const readTuple = (position: number, firstCoordinate: number): Tuple => {
    const name = tokens.peek().kind === "name" ? tokens.next().text : "";
    const isNested = tokens.peek(1).text === "[" || (tokens.peek(1).kind === "name" && tokens.peek(2).text === "[");
    if (!isNested) {
      let coordinate = firstCoordinate;
      return {
        name,
        variables: bracketed(tokens, () => readCoordinate(Affine.variable(slot(position, coordinate++)))),
      };
    }
    tokens.expect("[");
    const left = tokens.nested(() => readTuple(position, firstCoordinate)).variables;
    tokens.expect("->");
    const right = tokens.nested(() => readTuple(position, firstCoordinate + left.length)).variables;
    tokens.expect("]");
    return { name, variables: [...left, ...right] };
  };

  const tuples: Tuple[] = [];
  for (let position = 0; position < tupleCount; position++) {
    if (position > 0) tokens.expect("->");
    tuples.push(readTuple(position, 0));
  }
  if (tokens.accept(":") && ![";", "}"].includes(tokens.peek().text)) {
    set = both(tokens, set, new FormulaParser(tokens, scope).formula());
  }
  return { tuples, set };
}
