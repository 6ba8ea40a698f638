/** Judges programs from csmith, which have few affine nests but much that Hedron must leave alone. */
import { existsSync } from "node:fs";
import { capture, describeEnding, UserError, withScratchFolder } from "@hedron/cli";
import { RunFailure, runPlain } from "../support/programs.ts";
import { type BatchResult, tallyOf } from "./campaign.ts";
import { compare, type Setting } from "./differential.ts";
import { Workbench } from "./executables.ts";
import { saveFinding, type Trial } from "./findings.ts";
import { Random } from "./random.ts";

const headers = "/usr/include/csmith";
/** About 1,000 lines. */
const size = ["--max-funcs", "6", "--concise"];
/** Without these constructs, more loops can be modelled. */
const restraints = ["--no-volatiles", "--no-jumps", "--no-bitfields", "--no-unions", "--no-pointers"];
/** Most programs end within milliseconds, and the others never. */
const patience = 0.5;
const mostDraws = 20;

/** A program whose plain build does not end, or crashes, is replaced by the next of its stream. */
export async function fuzzCsmith(index: number, chosen: readonly Setting[], trial: Trial): Promise<BatchResult> {
  if (!existsSync(headers)) throw new UserError("csmith is missing; install it with: apt install csmith libcsmith-dev");
  const random = new Random(trial.seed, index);
  const isRestrained = random.chance(2 / 3);
  // The loops are short, and LLVM would unroll nearly all before Hedron sees them.
  const flags = [...trial.flags, "-w", `-I${headers}`, ...(isRestrained ? ["-fno-unroll-loops"] : [])];
  for (let draw = 0; draw < mostDraws; draw++) {
    const text = await generate([
      "--seed",
      `${random.integer(0, 2 ** 31)}`,
      ...size,
      ...(isRestrained ? restraints : []),
    ]);
    // The programs compute in integers and have no undefined behaviour, so the quickest build is as good as any.
    const expected = await runPlain(text, { flags: [...flags, "-O0"], patience }).catch((error: unknown) => {
      if (!(error instanceof RunFailure)) throw error;
    });
    if (!expected) continue;
    const name = `csmith${index}`;
    const program = { language: "c", text, nestAt: () => name } as const;
    const verdicts = await withScratchFolder((folder) =>
      compare(new Workbench(folder, program, flags), expected.output, chosen, trial),
    );
    const failed = verdicts.find(({ failures }) => failures.length > 0);
    if (failed) saveFinding({ ...trial, flags }, name, program, failed.setting, failed.failures[0]);
    return { size: 1, failures: failed ? 1 : 0, tallies: verdicts.map((verdict) => tallyOf(verdict, 1)) };
  }
  throw new UserError(`none of ${mostDraws} programs from csmith ran to its end without Hedron`);
}

/** csmith leaves a file in its working folder. */
function generate(args: readonly string[]): Promise<string> {
  return withScratchFolder(async (cwd) => {
    const run = await capture("csmith", args, { cwd, timeoutSeconds: 600 });
    if (run.status !== 0) throw new UserError(`csmith ${args.join(" ")} ${describeEnding(run)}`);
    return run.stdout.toString();
  });
}
