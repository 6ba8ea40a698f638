/** Passes that go wrong, each in its own way, and one that counts its calls. */
import { renameSync, writeFileSync } from "node:fs";
import { generate } from "@hedron/codegen";
import { functionLevel, Preserved } from "@hedron/pass-manager";
import { spend } from "@hedron/polyhedra";
import { scopPass } from "@hedron/registration";
import { keepOrder } from "@hedron/schedule";
import { originalOrder } from "@hedron/scop";

const reversed = ({ members: [{ values }], ...band }) => ({
  ...band,
  members: [{ values: new Map([...values].map(([name, value]) => [name, value.negated()])) }],
});

const transforms = {
  throws(_, { fn }) {
    if (fn.name !== "spared") throw new Error("planted");
  },
  "throws-on-a-schedule"({ schedule }) {
    if (schedule) throw new Error("planted");
  },
  "returns-its-state": (state) => state,
  "forgets-its-state": () => ({ kind: "changed" }),
  overflows: function overflows() {
    return [overflows()];
  },
  "kills-node"(_, { fn }) {
    if (fn.name !== "spared") process.kill(process.pid, "SIGKILL");
  },
  "spins-for-ever"() {
    writeFileSync("draft", String(process.pid));
    renameSync("draft", "pid");
    for (;;);
  },
  "generates-wrongly"(state, context) {
    const plan = { versions: [{ ...keepOrder(state.scop), name: "large", summary: "" }] };
    const result = context.fn.name === "spared" ? undefined : generate(plan, context.target, context.runtime);
    if (result?.kind !== "generated") return undefined;
    result.edit.kernel.functions.get(result.edit.entry).blocks.at(-1).instructions.pop();
    return { ...result, summary: "broken" };
  },
  "wastes-steps-on-several-nests": ({ scop }) => void spend(scop.site.nests.length > 1 ? 1_000_001 : 0),
  "schedules-wrongly": ({ scop }) => {
    const schedule = { tree: reversed(originalOrder(scop.statements)), summary: "reversed", isOurs: true };
    return { kind: "changed", state: { scop, schedule } };
  },
};

export default {
  name: "faults",
  register(builder) {
    const level = builder.level("scop");
    for (const [name, transform] of Object.entries(transforms)) {
      builder.registerPass(level, { name, create: () => scopPass(name, transform) });
    }
    for (const phase of ["initialize", "run", "finalize"]) {
      const name = `hedron-throws-in-${phase}`;
      const pass = { name, run: () => Preserved.all, [phase]: () => transforms.throws({}, { fn: {} }) };
      builder.registerPass(functionLevel, { name, create: () => pass });
    }
    const logs = (word) => (_, context) => {
      context.print(`${word}\n`, "stderr");
      return Preserved.all;
    };
    const create = () => ({
      name: "logs",
      initialize: logs("initialize"),
      run: logs("run"),
      finalize: logs("finalize"),
    });
    builder.registerPass(level, { name: "logs", create });
  },
};
