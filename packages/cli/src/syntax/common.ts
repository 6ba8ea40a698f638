/** What the declarations of the commands share. A command's own code is loaded only when it runs. */
import { Option } from "commander";

/** The words that are taken out before the command line is parsed, and the way back for the exit status. */
export interface Call {
  /** Those after `--`. */
  readonly compilerFlags: readonly string[];
  /** `-polly-…` and `-hedron-…`. */
  readonly options: readonly string[];
  status: number;
}

export interface LlvmChoice {
  readonly llvm?: string;
}

export const llvmOption = (): Option =>
  new Option("--llvm <version>", "the LLVM major version (default: $HEDRON_LLVM, else that of clang on the PATH)");

export const commonOptionsHelp = `
Options of the optimizer, here or in HEDRON_OPTIONS:
  -polly-parallel              run outer loops on several threads (OMP_NUM_THREADS)
  -polly-process-unprofitable  transform every nest, whether or not a gain is predicted
  -hedron-strict               a fault of Hedron's own fails the compile
  -hedron-trace                the program reports at exit how often each new nest ran
  -hedron-verify               the program compares each new nest with the original, on its own data
  -hedron-tuning=FILE          build by what hedron profile and hedron tune have saved
  -hedron-caches=L1,L2,L3      cache sizes (default under -march=native: this machine's)`;
