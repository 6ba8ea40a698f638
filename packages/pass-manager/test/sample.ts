/** A small module, and a plugin with a level of its own whose units are a function's stores. */
import { instructionsOf } from "@hedron/ir";
import { functionLevel, Preserved, runOpt } from "../src/index.ts";

const nest = (name: string) => `define void @${name}(ptr %p, i64 %n) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  store i64 1, ptr %p
  %j.next = add i64 %j, 1
  %more = icmp slt i64 %j.next, %n
  br i1 %more, label %inner, label %latch
latch:
  store i64 2, ptr %p
  %i.next = add i64 %i, 1
  %again = icmp slt i64 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
`;

export const oneFunction = nest("f");
export const twoFunctions = `${nest("f")}declare void @elsewhere()\n${nest("g")}`;

const findStores = {
  name: "find-stores",
  level: functionLevel,
  run: (fn) => instructionsOf(fn).filter(({ opcode }) => opcode === "store"),
};

export const storeLevel = {
  name: "store",
  outer: functionLevel,
  proxyName: "store-analyses",
  source: findStores,
  describe: (store) => `${store.parent.parent.name}.${store.parent.name}`,
  outerUnit: (store) => store.parent.parent,
  units: (fn, context) => context.get(findStores, fn),
};

export const storedValue = { name: "stored-value", level: storeLevel, run: (store) => store.operands[0].value };

export function passPlugin(level, name: string, run, hooks = {}) {
  return {
    name,
    register: (builder) => builder.registerPass(level, { name, create: () => ({ name, run, ...hooks }) }),
  };
}

export const storePlugin = {
  name: "stores",
  register(builder) {
    builder.registerLevel(storeLevel);
    builder.registerAnalysis(findStores);
    builder.registerAnalysis(storedValue);
    builder.use(
      passPlugin(storeLevel, "show", (store, context) => {
        context.print(`${context.get(storedValue, store)} `);
        return Preserved.all;
      }),
      passPlugin(storeLevel, "forget", () => Preserved.none),
    );
  },
};

export function opt(passes: string, options = {}, input = oneFunction) {
  const streams = { stdout: "", stderr: "" };
  const write = (text, stream) => {
    streams[stream] += text;
  };
  const plugins = [storePlugin, ...(options.plugins ?? [])];
  const ir = runOpt(input, { passes, write, ...options, plugins });
  return { ir, ...streams };
}
