/** A scop pass that spoils the model, in a way that depends on the function of test/programs/verify/wrong.c. */
import { scopPass } from "@hedron/registration";
import { rewriteBody } from "@hedron/scop";

const subtracting = (statement) =>
  rewriteBody(statement, (node) =>
    /^f?add$/.test(node.opcode) ? { ...node, opcode: node.opcode.replace("add", "sub"), flags: [] } : node,
  );

const faults = {
  through_rows: (statement) => rewriteBody(statement, (node) => (node.text === "7" ? { ...node, text: "4" } : node)),
  total: subtracting,
  relaxed: subtracting,
  halves: ({ write, ...statement }) => ({
    ...statement,
    write: { ...write, subscripts: write.subscripts.with(0, write.subscripts[0].plus(1n)) },
  }),
  roots: (statement) =>
    rewriteBody(statement, (node) =>
      node.callee === "sqrt" && node.type.text === "double" ? { ...node, callee: "llvm.sqrt.f64" } : node,
    ),
};

function miscompile({ scop }, { fn }) {
  const spoil = faults[fn.name];
  return spoil && { kind: "changed", state: { scop: { ...scop, statements: scop.statements.map(spoil) } } };
}

export default {
  name: "miscompiles",
  register(builder) {
    builder.registerPass(builder.level("scop"), {
      name: "miscompile",
      create: () => scopPass("miscompile", miscompile),
    });
  },
};
