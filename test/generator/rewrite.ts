/** Rebuilds statements with some of their parts changed. */
import type { Affine } from "./affine.ts";
import type { Cell, Condition, Expression, Loop, Statement } from "./syntax.ts";

/** Replaces each statement, the inner ones first. `change` also gets the loops around it, the outermost first. */
export function mapStatements(
  body: readonly Statement[],
  change: (statement: Statement, around: readonly Loop[]) => Statement,
  around: readonly Loop[] = [],
): Statement[] {
  return body.map((statement) => {
    if (statement.kind === "assignment") return change(statement, around);
    if (statement.kind === "loop")
      return change({ ...statement, body: mapStatements(statement.body, change, [...around, statement]) }, around);
    const [taken, otherwise] = [statement.body, statement.otherwise].map((side) => mapStatements(side, change, around));
    return change({ ...statement, body: taken, otherwise }, around);
  });
}

/** Replaces each part of an expression, the operands first. */
export function mapExpression(expression: Expression, change: (part: Expression) => Expression): Expression {
  if (expression.kind === "root") return change({ ...expression, operand: mapExpression(expression.operand, change) });
  if (expression.kind !== "binary") return change(expression);
  const [left, right] = [expression.left, expression.right].map((operand) => mapExpression(operand, change));
  return change({ ...expression, left, right });
}

/** Applies `change` to every bound, subscript and other affine expression. */
export function mapAffines(statement: Statement, change: (value: Affine) => Affine): Statement {
  const inCell = (cell: Cell): Cell => ({
    ...cell,
    subscripts: cell.subscripts.map(change),
    folds: cell.folds?.map((fold) => (fold && "by" in fold ? { ...fold, by: inCell(fold.by) } : fold)),
  });
  const inExpression = (expression: Expression): Expression => {
    if (expression.kind === "cell") return inCell(expression);
    if (expression.kind === "index") return { ...expression, value: change(expression.value) };
    if (expression.kind === "root") return { ...expression, operand: inExpression(expression.operand) };
    if (expression.kind === "lookup") return { ...expression, key: inCell(expression.key) };
    if (expression.kind !== "binary") return expression;
    return { ...expression, left: inExpression(expression.left), right: inExpression(expression.right) };
  };
  const inCondition = (condition: Condition): Condition => {
    if (condition.kind === "affine") return { ...condition, difference: change(condition.difference) };
    if (condition.kind === "multiple") return { ...condition, value: change(condition.value) };
    return { ...condition, left: inExpression(condition.left), right: inExpression(condition.right) };
  };
  const inBody = (body: readonly Statement[]): Statement[] => body.map((inner) => mapAffines(inner, change));
  switch (statement.kind) {
    case "assignment": {
      const { target, value } = statement;
      return { ...statement, target: target.kind === "cell" ? inCell(target) : target, value: inExpression(value) };
    }
    case "loop":
      return {
        ...statement,
        lower: change(statement.lower),
        upper: change(statement.upper),
        ragged: statement.ragged && {
          start: statement.ragged.start && inCell(statement.ragged.start),
          end: inCell(statement.ragged.end),
        },
        body: inBody(statement.body),
      };
    case "branch":
      return {
        ...statement,
        condition: inCondition(statement.condition),
        body: inBody(statement.body),
        otherwise: inBody(statement.otherwise),
      };
  }
}
