/**
 * A scop pass of your own: it swaps the two outermost loops of each nest. Hedron checks the new order against the
 * dependences before it emits any code.
 *
 *     hedron cc -O3 -hedron-load=examples/interchange-pass.ts -hedron-passes=interchange,polly-codegen FILE.c
 */
import type { Plugin } from "@hedron/pass-manager";
import { type ScopTransform, scopPass } from "@hedron/registration";
import { withStorage } from "@hedron/schedule";
import { originalOrder, type ScheduleTree } from "@hedron/scop";

function swapped(tree: ScheduleTree): ScheduleTree {
  if (tree.kind === "sequence") return { ...tree, children: tree.children.map(swapped) };
  if (tree.kind !== "band" || tree.child.kind !== "band") return tree;
  return { ...tree.child, child: { ...tree, child: tree.child.child } };
}

const interchange: ScopTransform = ({ scop }) => {
  const tree = withStorage(scop, swapped(originalOrder(scop.statements)));
  return { kind: "changed", state: { scop, schedule: { tree, summary: "swapped the outer loops" } } };
};

export default {
  name: "interchange",
  register(builder) {
    const create = () => scopPass("interchange", interchange);
    builder.registerPass(builder.level("scop"), { name: "interchange", create });
  },
} satisfies Plugin;
