/** The command line of `hedron opt`. Like LLVM's tools, it takes long options after one dash or two. */
import { Command, InvalidArgumentError, Option } from "commander";

export interface OptChoices {
  readonly passes?: string;
  readonly O?: string;
  readonly o: string;
  readonly S?: boolean;
  readonly disableOutput?: boolean;
  readonly stream?: boolean;
  readonly loadPassPlugin?: readonly string[];
  readonly mcpu?: string;
  readonly mattr?: string;
  readonly passRemarks?: RegExp;
  readonly passRemarksMissed?: RegExp;
  readonly passRemarksAnalysis?: RegExp;
  readonly verifyEach?: boolean;
  readonly debugPassManager?: boolean;
  readonly printAfter?: readonly string[];
  readonly printAfterAll?: boolean;
  readonly timePasses?: boolean;
  readonly printPasses?: boolean;
  readonly printPipelinePasses?: boolean;
  readonly llvm?: string;
}

export function optCommand(): Command {
  return new Command("opt")
    .summary("run passes on LLVM IR, in the TypeScript host")
    .description(
      "Runs passes on LLVM IR, as LLVM's opt does. It needs LLVM only to read or write bitcode. Long options take one dash or two.",
    )
    .argument("[input]", "a file of IR; - is standard input", "-")
    .option("-p, --passes <pipeline>", "the passes, such as 'scop(polly-opt-isl,polly-codegen)'")
    .addOption(new Option("-O <level>", "short for -passes='default<O…>'").choices([..."0123sz"]).conflicts("passes"))
    .option("-o <file>", "the output; - is standard output", "-")
    .option("-S", "write text, not bitcode")
    .option("--disable-output", "write no IR")
    .option("--stream", "optimize and write each function before reading the next; text files only")
    .option(
      "--load-pass-plugin <module>",
      "load passes from a TypeScript or JavaScript module",
      appended((path) => [path]),
    )
    .option("--mcpu <name>", "the CPU of functions that name none, in default<O…>")
    .option("--mattr <features>", "likewise its features, such as +avx2,+fma")
    .option("--pass-remarks <regex>", "show what the matching passes did", pattern)
    .option("--pass-remarks-missed <regex>", "show what they declined", pattern)
    .option("--pass-remarks-analysis <regex>", "show what they found", pattern)
    .option("--verify-each", "verify the IR after each pass")
    .option("--debug-pass-manager", "log passes and analyses as they run")
    .option(
      "--print-after <passes>",
      "print the IR after these passes",
      appended((list) => list.split(",")),
    )
    .option("--print-after-all", "print the IR after every pass")
    .option("--time-passes", "report the time in each pass")
    .option("--print-passes", "list the passes and analyses")
    .option("--print-pipeline-passes", "print the pipeline in full");
}

/** Respells `-passes=…` as `--passes=…`, and `-o=FILE` as `-oFILE`. */
export function withTwoDashes(args: readonly string[]): string[] {
  return args.map((word, at) => {
    if (args[at - 1] === "-o") return word;
    return /^-[a-z][a-z-]+(=|$)/.test(word) ? `-${word}` : word.replace(/^-([op])=/, "-$1");
  });
}

function appended(split: (text: string) => string[]): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => [...earlier, ...split(text)];
}

function pattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch {
    throw new InvalidArgumentError("Give a regular expression.");
  }
}
