/** Damaged copies of valid texts, for testing parsers. */
import fc from "fast-check";
import { sampling } from "./environment.ts";

/** Changes the tokens at `at`; `other` is a token from elsewhere. */
type Mutation = (tokens: readonly string[], at: number, other: string) => readonly string[];

const mutations: readonly Mutation[] = [
  (tokens, at) => tokens.toSpliced(at, 1),
  (tokens, at) => tokens.toSpliced(at, 5),
  (tokens, at) => tokens.slice(0, at),
  (tokens, at) => tokens.toSpliced(at, 0, ...tokens.slice(at, at + 8)),
  (tokens, at, other) => tokens.toSpliced(at, 0, other),
  (tokens, at, other) => tokens.with(at, other),
  // A word in place of one that starts alike often gets past the syntax, to the checks behind it.
  (tokens, at, other) => {
    const next = tokens.findIndex((token, index) => index >= at && kindOf(token) === kindOf(other));
    return next < 0 ? tokens : tokens.with(next, other);
  },
];

const oddTokens = [
  ...'()[]{}<>,;:="\\-*%@!#\0\n\uFEFFé😀',
  ...["0", "-1", "1e999", "9".repeat(30), "constructor", "__proto__", "null", "$&"],
];

function kindOf(token: string): string {
  return token[0].replace(/\d/, "0").replace(/[a-z]/i, "a");
}

function tokensOf(text: string): string[] {
  return text.match(/[%@!#]?\w[\w.-]*|\s+|./gsu) ?? [];
}

/** `count` seeded texts, each one to three changes from a sample. */
export function mutantsOf(samples: readonly string[], count: number): string[] {
  const originals = samples.map(tokensOf);
  const others = fc.oneof(
    { arbitrary: fc.constantFrom(...new Set(originals.flat())), weight: 4 },
    { arbitrary: fc.constantFrom(...oddTokens), weight: 1 },
  );
  const change = fc.tuple(fc.constantFrom(...mutations), fc.nat(), others);
  const mutant = fc
    .tuple(fc.constantFrom(...originals), fc.array(change, { minLength: 1, maxLength: 3 }))
    .map(([original, changes]) =>
      changes
        .reduce<readonly string[]>(
          (tokens, [mutate, place, other]) =>
            tokens.length > 0 ? mutate(tokens, place % tokens.length, other) : tokens,
          original,
        )
        .join(""),
    );
  return fc.sample(fc.noBias(mutant), sampling(count));
}
