/** Variations with effects that a model cannot name: stores to cells that data choose, and checks on data. */
import type { Random } from "./random.ts";
import { cellOver, hasLocalArray, replaceOne } from "./sites.ts";
import { keysOver } from "./steering.ts";
import {
  type Assignment,
  arraysOf,
  assign,
  binary,
  branch,
  type Cell,
  cell,
  compare,
  constant,
  type Loop,
  roles,
  root,
  type Statement,
  update,
} from "./syntax.ts";

type Body = readonly Statement[];

function isInLoop(statement: Statement, around: readonly Loop[]): statement is Assignment {
  return statement.kind === "assignment" && around.length > 0;
}

/** An assignment's result also goes to one or two bins that keys choose. */
export function withScatter(random: Random, body: Body): Body {
  if (hasLocalArray(body)) return body;
  return replaceOne(random, body, isInLoop, (assignment, around) => {
    const { target } = assignment;
    const anyCounter = (): string => random.pick(around).counter;
    const scatters = random.several(1, 2, () => {
      const by = keysOver(body)(anyCounter());
      const bin: Cell = {
        ...cell(roles.bins, random.chance(0.5) ? "0" : anyCounter()),
        folds: [{ kind: "shifted", by }],
      };
      const term = random.pick([target, root(target), binary("divide", constant(8), target)]);
      return random.pick<Statement>([
        update(bin, "add", term),
        update(bin, "add", term),
        update(bin, "max", term),
        assign(bin, term),
        branch({ kind: "data", relation: "<", left: constant(2), right: term }, [update(bin, "subtract", target)]),
        branch({ kind: "data", relation: "<", left: bin, right: term }, [assign(bin, term)]),
      ]);
    });
    return branch(compare("0", "=="), [assignment, ...scatters]);
  });
}

/** No data have the value that would fail it. It is negative, since Fortran's integers are cut to 15 bits. */
export function withCheck(random: Random, body: Body): Body {
  if (hasLocalArray(body) || arraysOf(body).has(roles.condition)) return body;
  return replaceOne(random, body, isInLoop, (assignment, around) => {
    const left = cellOver(random, roles.condition, around.slice(0, random.integer(1, around.length)));
    return {
      ...branch({ kind: "data", relation: "!=", left, right: constant(-8 * 1000003) }, [assignment]),
      isCheck: true,
    };
  });
}
