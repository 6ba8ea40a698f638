/**
 * `@hedron/polyhedra` on its own: which iterations of a stencil depend on each other, and does an order respect that?
 *
 *     npx tsx examples/legal-orders.ts
 */
import { Relation, UnionSet } from "@hedron/polyhedra";

// for (i = 1; i < n; i++) for (j = 0; j < n - 1; j++) A[i][j] = A[i - 1][j + 1];
const domain = UnionSet.parse("[n] -> { S[i, j] : 1 <= i < n and 0 <= j < n - 1 }");
const writes = Relation.parse("{ S[i, j] -> A[i, j] }").intersectDomain(domain);
const reads = Relation.parse("{ S[i, j] -> A[i - 1, j + 1] }").intersectDomain(domain);

const flow = writes.andThen(reads.inverse());
console.log(`flow dependences: ${flow}`);

const later = Relation.parse("{ [a, b] -> [c, d] : a < c or (a = c and b < d) }");
for (const order of ["[i, j]", "[j, i]", "[i + j, i]"]) {
  const time = Relation.parse(`{ S[i, j] -> ${order} }`);
  const isLegal = time.inverse().andThen(flow).andThen(time).isSubsetOf(later);
  console.log(`${order} is ${isLegal ? "legal" : "illegal"}`);
}
