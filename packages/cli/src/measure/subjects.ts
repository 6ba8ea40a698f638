/** What `bench` and `tune` measure: programs given as source files, or a project given by its commands. */
import { defaultFlags } from "../driver/arguments.ts";
import { splitWords } from "../driver/response-files.ts";
import { readInput } from "../files.ts";
import type { Toolchain } from "../toolchain/discovery.ts";
import { UserError } from "../user-error.ts";
import { buildProgram, type Optimizer } from "./builds.ts";
import { describeMachine } from "./machine.ts";
import { buildProject } from "./project.ts";
import type { Remark } from "./reports.ts";
import type { Runnable } from "./run.ts";

export interface SubjectChoices {
  readonly args: string;
  readonly build?: string;
  readonly run?: string;
  readonly check?: string;
}

/** What all builds have in common. */
export interface Setting {
  readonly toolchain: Toolchain;
  readonly flags: readonly string[];
  readonly options: readonly string[];
}

export interface Order {
  readonly optimizer: Optimizer;
  /** A path for this build alone, which does not exist yet. */
  readonly output: string;
  /** Hedron's options for this build alone. They win over a project's own. */
  readonly overrides?: readonly string[];
  readonly signal?: AbortSignal;
}

export interface Subject {
  readonly name: string;
  build(order: Order): Promise<Runnable & { readonly remarks: readonly Remark[] }>;
}

/** A project chooses its own flags. */
export function flagsFor(files: readonly string[], compilerFlags: readonly string[]): readonly string[] {
  return files.length > 0 ? [...defaultFlags, ...compilerFlags] : compilerFlags;
}

export function describeSetting({ toolchain, flags, options }: Setting): [setup: string, machine: string] {
  return [
    [`LLVM ${toolchain.version}`, [...flags, ...options].join(" ")].filter(Boolean).join(", "),
    describeMachine(),
  ];
}

export function subjectsOf(files: readonly string[], choices: SubjectChoices, setting: Setting): Subject[] {
  const { build: command, run, check, args } = choices;
  if (files.length > 0 && (command ?? run ?? check) === undefined)
    return programsIn(files).map((sources) => programOf(sources, splitWords(args), setting));
  if (files.length > 0 || command === undefined || run === undefined || args !== "")
    throw new UserError("give either source files and perhaps --args, or --build, --run and perhaps --check");
  const build: Subject["build"] = async ({ optimizer, output, overrides = [], signal }) => {
    const flags = [...setting.flags, ...overrides];
    const { folder, remarks } = await buildProject({ ...setting, flags, optimizer, command, scratch: output, signal });
    return { path: "sh", args: ["-c", run], cwd: folder, check, remarks };
  };
  return [{ name: run, build }];
}

function programOf(sources: readonly string[], args: readonly string[], setting: Setting): Subject {
  const flags = [...setting.flags, "-lm"];
  return {
    name: sources[0],
    build: async ({ overrides = [], ...order }) => {
      const options = [...setting.options, ...overrides];
      return { ...(await buildProgram({ ...setting, ...order, sources, flags, options })), args };
    },
  };
}

/** Each file with an entry point, with all the files that have none. */
function programsIn(files: readonly string[]): string[][] {
  const mains = files.filter((file) =>
    /^[ \t]*((int[ \t]+)?main\s*\(|program[ \t]+\w+[ \t]*$)/im.test(readInput(file)),
  );
  const others = files.filter((file) => !mains.includes(file));
  return mains.length > 1 ? mains.map((main) => [main, ...others]) : [[...files]];
}
