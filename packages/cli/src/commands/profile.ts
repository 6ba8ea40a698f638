/** `hedron profile`: where the program's time goes, what became of those nests, and a file that later builds go by. */
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import colors from "picocolors";
import { shortPath, withScratchFolder } from "../files.ts";
import type { Subject, SubjectChoices } from "../measure/subjects.ts";
import { nestsThatRan, readSites, sumOf } from "../profile/nests.ts";
import { type Ranking, rankingOf } from "../profile/ranking.ts";
import { record } from "../profile/sampler.ts";
import { profileOf } from "../profile/saved.ts";
import { rankingText } from "../profile/text.ts";
import { withProgress } from "../progress.ts";
import { setUp } from "../tune/set-up.ts";
import { saveProfile } from "../tune/store.ts";
import { UserError } from "../user-error.ts";

export interface ProfileChoices extends SubjectChoices {
  readonly llvm?: string;
  readonly json?: boolean;
}

export async function profile(
  files: readonly string[],
  choices: ProfileChoices,
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<number> {
  const { path, subjects, toolchain, heading } = await setUp(files, choices, compilerFlags, ownOptions);
  const say = choices.json ? (): void => {} : console.log;
  say(heading);
  const programs: Ranking[] = [];
  for (const subject of subjects) {
    const run = `${subject.name} ${choices.args}`.trim();
    say(`\n${colors.bold(run)}`);
    const ranking = await profileSubject(subject, run, path);
    programs.push(ranking);
    say(rankingText(ranking));
  }
  say(`\nSaved in ${path}. A build with -hedron-tuning=${path} spends its effort on the hot nests.`);
  if (choices.json) console.log(JSON.stringify({ version: 1, llvm: toolchain.version, programs }, undefined, 2));
  return 0;
}

function profileSubject(subject: Subject, run: string, path: string): Promise<Ranking> {
  return withScratchFolder((scratch) =>
    withProgress(async (show) => {
      const board = join(scratch, "board");
      writeFileSync(`${board}.sites`, "");
      show("building");
      const overrides = [`-hedron-profile=${board}`, `-hedron-tuning=${existsSync(path) ? resolve(path) : ""}`];
      const program = await subject.build({ optimizer: "hedron", output: join(scratch, "build"), overrides });
      const lines = readSites(`${board}.sites`);
      if (lines.length === 0)
        throw new UserError(
          "Hedron saw no loop in this build. It works at -O2 and -O3, on Linux; check the build's flags",
        );
      show("running");
      const recording = await record(program, board);
      const nests = nestsThatRan(lines, recording);
      if (nests.length === 0)
        throw new UserError(
          "the run met none of the program's loops, so no profile is saved; check its command and input",
        );
      if (sumOf(nests, "seconds") === 0)
        throw new UserError(
          "the run spent too little time in the program's loops to measure, so no profile is saved; give it a larger input",
        );
      const copy = program.cwd && realpathSync(program.cwd);
      const shown = (file: string): string =>
        copy && file.startsWith(`${copy}/`) ? relative(copy, file) : shortPath(file);
      const ranking = rankingOf(run, recording.seconds, nests, shown);
      saveProfile(path, profileOf(ranking, nests, lines, recording));
      return ranking;
    }),
  );
}
