import { type Expression, rewriteBody, rewriter, type Scop } from "@hedron/scop";

/** The model of a working copy, with each origin in the function that was copied. `expand` sees each node first. */
export function withOrigins(scop: Scop, expand = (node: Expression): Expression => node): Scop {
  const traced = (copied: Expression): Expression => {
    const node = expand(copied);
    return "origin" in node && node.origin ? { ...node, origin: node.origin.origin } : node;
  };
  return {
    ...scop,
    inputs: scop.inputs.map((input) => {
      const { source } = input;
      if (source.kind === "host" || source.kind === "rowLength") return input;
      return { ...input, source: { ...source, value: rewriter(traced)(source.value) } };
    }),
    statements: scop.statements.map((statement) => ({
      ...rewriteBody(statement, traced),
      origin: statement.origin?.origin,
    })),
  };
}
