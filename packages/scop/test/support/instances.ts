import { Affine, type Point, type Polyhedron, type Variable } from "@hedron/polyhedra";
import { countersOf, type Statement } from "../../src/index.ts";

export interface Instance {
  readonly statement: Statement;
  /** The counters and the parameters. */
  readonly point: Point;
}

export function instancesOf(statement: Statement, parameters: Point): Instance[] {
  const fixed = new Map([...parameters].map(([name, value]) => [name, Affine.constant(value)]));
  const points = scan(statement.domain.substitute(fixed), countersOf(statement), parameters);
  return points.map((point) => ({ statement, point }));
}

function scan(domain: Polyhedron, [name, ...inner]: readonly Variable[], outer: Point): Point[] {
  if (name === undefined) return domain.contains(outer) ? [outer] : [];
  const [least, greatest] = rangeOf(domain, name);
  const points: Point[] = [];
  for (let value = least; value <= greatest; value++) {
    const slice = inner.length === 0 ? domain : domain.substitute(new Map([[name, Affine.constant(value)]]));
    points.push(...scan(slice, inner, new Map([...outer, [name, value]])));
  }
  return points;
}

/** An interval that holds every value of the variable. */
function rangeOf(domain: Polyhedron, name: Variable): [bigint, bigint] {
  const bound = (sign: bigint): bigint | undefined => {
    const direct = domain.constraints.find(
      ({ expression }) => expression.terms.length === 1 && expression.coefficient(name) === sign,
    );
    if (direct !== undefined) return -sign * direct.expression.constant;
    const optimum = domain.minimum(Affine.variable(name).times(sign));
    if (optimum.kind === "unbounded") throw new Error(`${name} is unbounded in ${domain}`);
    return optimum.kind === "bounded" ? sign * optimum.value : undefined;
  };
  const [least, greatest] = [bound(1n), bound(-1n)];
  return least === undefined || greatest === undefined ? [1n, 0n] : [least, greatest];
}
