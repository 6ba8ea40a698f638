/** The compiler flag that would lift a restriction on a region that is modelled. */
import { nodesOf, type Scop } from "@hedron/scop";

/** A clause to append to the region's remark; empty if no flag would help. */
export function flagAdvice({ statements }: Scop): string {
  const call = statements
    .flatMap(({ predicate, value }) => nodesOf(predicate, value))
    .find((node) => node.kind === "call" && node.effect === "errno");
  return call?.kind === "call" ? `; ${call.callee} may set errno, which -fno-math-errno would rule out` : "";
}
