/** What `tune` and `profile` do first: both run the user's program, and save what they learn in the tuning file. */
import { valuesOf, withEnvironmentOptions } from "../driver/arguments.ts";
import { describeSetting, flagsFor, type Subject, type SubjectChoices, subjectsOf } from "../measure/subjects.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { findToolchain, type Toolchain } from "../toolchain/discovery.ts";
import { savedTuning } from "./store.ts";

interface SetUp {
  /** Of the tuning file. */
  readonly path: string;
  readonly subjects: readonly Subject[];
  readonly toolchain: Toolchain;
  readonly heading: string;
}

export async function setUp(
  files: readonly string[],
  choices: SubjectChoices & { readonly llvm?: string },
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<SetUp> {
  const options = withEnvironmentOptions(ownOptions);
  const path = valuesOf(options)["hedron-tuning"] || "hedron-tuning.json";
  const toolchain = findToolchain(choices.llvm);
  const setting = { toolchain, flags: flagsFor(files, compilerFlags), options };
  const subjects = subjectsOf(files, choices, setting);
  // A damaged file is reported before any time is spent.
  savedTuning(path);
  await pluginPath(toolchain);
  return { path, subjects, toolchain, heading: describeSetting(setting).join(", on ") };
}
