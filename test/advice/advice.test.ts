/** Advice that is followed has its effect: the nest is transformed under the default options, and its new code runs. */
import { explanations, remedies } from "@hedron/scop-detection";
import { expect, test } from "vitest";
import { cases } from "./cases.ts";
import { type Fate, fatesOf, type Language, type Variant } from "./programs.ts";

const buildOf = (language: Language, { flags = [], options = [] }: Variant) => `${[language, ...flags, ...options]}`;
const builds = new Map<string, Promise<Map<Variant, Fate>>>();

/** All variants with the same language, flags and options share one program. */
async function fateOf(language: Language, variant: Variant): Promise<Fate> {
  const build = buildOf(language, variant);
  if (!builds.has(build)) {
    const variants = cases.flatMap((each) =>
      [each.before, each.after].filter((v) => buildOf(each.language, v) === build),
    );
    builds.set(
      build,
      fatesOf(language, variants).then((fates) => new Map(variants.map((v, at) => [v, fates[at]]))),
    );
  }
  return (await builds.get(build)).get(variant);
}

function wordsOf(remedy: string, language: Language): string {
  const wording = remedies[remedy];
  return typeof wording === "string" ? wording : wording[language === "fortran" ? "fortran" : "c"];
}

test.each(cases)("$remedy in $language: $about", async ({ remedy, language, before, after }) => {
  const advised = await fateOf(language, before);
  const followed = await fateOf(language, after);
  const words = wordsOf(remedy, language);
  expect(advised.remarks.map(({ message }) => message)).toContainEqual(expect.stringContaining(words));
  expect(followed.remarks).not.toEqual([]);
  expect(followed.remarks.filter(({ kind }) => kind !== "transformed")).toEqual([]);
  for (const { message } of followed.remarks) expect(message).not.toContain(words);
  expect(followed.trace).toContainEqual(expect.objectContaining({ new: 1, fallback: 0 }));
  expect(followed.result).toBe(advised.result);
});

/** It is about IR that no compiler makes at -O3, and `reasons.test.ts` follows it. */
const forIr = "canonicalize";

test("each wording of each remedy has a case", () => {
  const tried = new Set(cases.map(({ remedy, language }) => wordsOf(remedy, language)));
  const offered = Object.keys(remedies)
    .filter((remedy) => remedy !== forIr)
    .flatMap((remedy) => [wordsOf(remedy, "c"), wordsOf(remedy, "fortran")]);
  expect(offered.filter((words) => words !== "" && !tried.has(words))).toEqual([]);
});

test("each remedy of each reason has a case that is declined for that reason", async () => {
  const untried = [];
  for (const [reason, [cause, advice]] of Object.entries(explanations))
    for (const remedy of [advice || []].flat().filter((each) => each !== forIr)) {
      const messages = [];
      for (const { language, before } of cases.filter((each) => each.remedy === remedy))
        messages.push(...(await fateOf(language, before)).remarks.map(({ message }) => message));
      if (!messages.some((message) => message.includes(cause))) untried.push(`${reason}: ${remedy}`);
    }
  expect(untried).toEqual([]);
});
