/** `npm run bench -- candidates`: times each version of each nest of the sweep, and stores the timings. */
import { isDeepStrictEqual } from "node:util";
import { describeMachine, type Toolchain, UserError, withProgress, withScratchFolder } from "@hedron/cli";
import { typicalSeconds } from "@hedron/cli/statistics";
import { optimize, type StoredOrder } from "@hedron/schedule";
import { print } from "../harness/output.ts";
import { alignmentFlags, Bench, gainOf } from "../sweep/measure.ts";
import type { Nest } from "../sweep/nests.ts";
import { chosenShapes } from "../sweep/sweep.ts";
import { type Modelled, modelsOf } from "./models.ts";
import { type NestTimings, storeTimings } from "./timings.ts";

const versions = ["large", "small", "skinny"] as const;
/** Shorter calls never reach a choice. Longer ones take long to time, and tell no more. */
const [leastWork, mostWork] = [100, 4e7];
const secondsAPoint = 0.008;

export async function timeCandidates(
  toolchain: Toolchain,
  nests: readonly Nest[],
  { flags }: { readonly flags: readonly string[] },
): Promise<number> {
  const models = modelsOf(nests, flags, `${toolchain.version}`).flatMap((model) => {
    const trees = treesOf(model);
    return trees.size > 0 ? [{ ...model, trees }] : [];
  });
  if (models.length === 0) throw new UserError("none of these nests is one region that gets new code");
  const ways = [{ name: "plain" }, ...versions.map((name) => ({ name, options: [`-hedron-force-version=${name}`] }))];
  const timed: NestTimings[] = [];
  await withScratchFolder(async (folder) => {
    const bench = await Bench.build(toolchain, nests, ways, [...flags, ...alignmentFlags], folder);
    await withProgress(async (show) => {
      for (const { nest, trees } of models) {
        const points: NestTimings["points"] = [];
        for (const sizes of chosenShapes(nest, {})) {
          if (nest.work(sizes) < leastWork || nest.work(sizes) > mostWork) continue;
          show(`${nest.name}: ${sizes.join("×")}`);
          const point = await bench.only(["plain", ...trees.keys()]).measure(nest, sizes, secondsAPoint);
          if (!point.matches) throw new UserError(`a version of ${nest.name} is wrong at ${sizes.join("×")}`);
          const plain = 1e9 * typicalSeconds(point.seconds.plain);
          const nanoseconds = [plain, ...[...trees.keys()].map((way) => plain / gainOf(point, way))];
          points.push([[...sizes], nanoseconds.map((each) => Number(each.toPrecision(3)))]);
        }
        timed.push({ nest: nest.name, trees: JSON.parse(JSON.stringify([...trees.values()])), points });
      }
    });
  });
  const { cpu } = models[0].target;
  const portable = flags.map((flag) => flag.replace(/=native$/, `=${cpu}`));
  const path = storeTimings(cpu, {
    machine: describeMachine(),
    llvm: toolchain.version,
    flags: portable,
    nests: timed,
  });
  print(`Stored the timings of ${timed.length} nests in ${path}.`);
  return 0;
}

/** The different trees that forcing each version gives, by the first version that gives each. */
function treesOf({ scop, target }: Modelled): Map<string, StoredOrder> {
  const trees = new Map<string, StoredOrder>();
  for (const version of versions) {
    const outcome = optimize(scop, target, { version });
    const tree = outcome.kind === "optimized" ? outcome.stored() : undefined;
    if (tree && ![...trees.values()].some((other) => isDeepStrictEqual(other, tree))) trees.set(version, tree);
  }
  return trees;
}
