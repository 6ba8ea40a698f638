/** Chooses the language and the compiler flags of each run of nests. */
import { capture, requireTool, UserError } from "@hedron/cli";
import { toolchain } from "../support/programs.ts";
import { type Language, languages } from "./nest.ts";
import { Random } from "./random.ts";

export const nestsPerBuild = 100;

/** What the command line has fixed. */
export interface BuildChoices {
  readonly languages?: readonly Language[];
  readonly flags?: readonly string[];
  readonly sanitize?: "memory" | "thread";
}

/** The length shares no factor with the number of settings, so each language meets each of them. */
const turns: readonly Language[] = ["c", "fortran", "c++", "c", "c"];

/** On x86-64, the default processor and Sandy Bridge have no FMA. */
const processors: readonly (readonly string[])[] =
  process.arch === "x64"
    ? [["-march=native"], ["-march=native"], ["-march=native"], ["-march=sandybridge"], []]
    : [["-mcpu=native"], []];

/** Strength reduction and the ordering of instructions take a sixth of a build, and come too late to change bits. */
const quickBackEnd = ["-disable-lsr", "-enable-misched=false", "-disable-post-ra"].flatMap((flag) => ["-mllvm", flag]);

export function buildOf(seed: number, number: number, wanted: BuildChoices): { language: Language; flags: string[] } {
  const allowed = turns.filter((language) => wanted.languages?.includes(language) ?? true);
  const language = allowed[number % allowed.length];
  // The streams of nests count up from zero.
  const random = new Random(seed, -1 - number);
  const flags = wanted.flags ?? [...anyFlags(random, language), ...(random.chance(0.8) ? quickBackEnd : [])];
  return { language, flags: [...flags, ...(wanted.sanitize ? [`-fsanitize=${wanted.sanitize}`] : [])] };
}

function anyFlags(random: Random, language: Language): string[] {
  const common = [...random.maybe(0.35, () => "-O2"), ...random.pick(processors)];
  if (language !== "fortran") {
    return [
      ...common,
      ...random.maybe(0.25, () => "-ffp-contract=fast"),
      ...random.maybe(0.35, () => "-fno-math-errno"),
    ];
  }
  // flang 19 has no directive that inlines a routine.
  const inlining = random.chance(0.5) ? ["-mllvm", "-inline-threshold=2000"] : [];
  return [...common, ...random.maybe(0.25, () => "-ffp-contract=off"), ...inlining];
}

/** Unless Fortran is asked for, it is left out where flang refuses the flags. */
export async function usableLanguages({
  languages: asked,
  flags = [],
  sanitize,
}: BuildChoices): Promise<readonly Language[]> {
  if (asked && !asked.includes("fortran")) return asked;
  const all = [...flags, ...(sanitize ? [`-fsanitize=${sanitize}`] : [])];
  const probe = await capture(
    requireTool(toolchain, "flang"),
    [...all, "-fsyntax-only", "-ffree-form", "-x", "f95", "-"],
    { input: "end\n" },
  );
  if (probe.status === 0) return asked ?? languages;
  if (asked) throw new UserError(`flang does not take ${all.join(" ")}\n${probe.stderr}`.trim());
  console.error(`Fortran is left out, since flang does not take ${all.join(" ")}`);
  return ["c", "c++"];
}
