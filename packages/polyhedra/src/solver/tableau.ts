import Fraction from "fraction.js";
import { spend } from "../budget.ts";
import { pivotRows, rowOfForm, scaledSample } from "./pivoting.ts";
import { type Int, magnitude, multiply, negate, quotient, type Row, remainder, unitRow, zeros } from "./row.ts";

/** The values that an unknown may take. */
export type Role = "free" | "nonNegative" | "zero";

/**
 * An exact simplex tableau. Its unknowns are the n variables, numbered from 0, and then every form that was added.
 * At any time n independent unknowns y₁ … yₙ are the columns, and each unknown u has a row [c, a₁, …, aₙ, d] that says
 * d·u = c + Σ aⱼ·yⱼ with d > 0. The sample is the point where all columns are zero, so there u = c/d.
 * A pivot makes another unknown a column. Ties follow Bland's rule, which cannot cycle.
 */
export class Tableau {
  private constructor(
    /** 1 + the number of variables, which is also where a row has its denominator. */
    readonly width: number,
    readonly rows: Row[],
    private readonly roles: Role[],
    /** The unknown in each column, from column 1 on. */
    private readonly columns: number[],
  ) {}

  /** The sample is the origin, and may violate the inequalities until `restore` is called. */
  static of(width: number, inequalities: readonly Row[]): Tableau {
    spend(width + inequalities.length);
    const tableau = new Tableau(width, [], [], [-1]);
    for (let column = 1; column < width; column++) {
      const row = unitRow(width + 1, column);
      row[width] = 1;
      tableau.columns.push(tableau.addRow(row, "free"));
    }
    for (let i = 0; i < inequalities.length; i++) {
      const row = zeros(width + 1);
      for (let column = 0; column < width; column++) row[column] = inequalities[i][column];
      row[width] = 1;
      tableau.addRow(row, "nonNegative");
    }
    return tableau;
  }

  /** Cheap, since rows are shared. */
  clone(): Tableau {
    spend(1);
    return new Tableau(this.width, this.rows.slice(), this.roles.slice(), this.columns.slice());
  }

  /** Makes a form of the variables a new unknown, and returns its number. */
  add(form: Row, role: "free" | "nonNegative"): number {
    return this.addRow(rowOfForm(this.rows, form), role);
  }

  private addRow(row: Row, role: Role): number {
    this.roles.push(role);
    return this.rows.push(row) - 1;
  }

  /** Requires `form = 0`. Returns the column that it is pinned in, or 0 if earlier equalities already decide its value. */
  pin(form: Row): number {
    const unknown = this.add(form, "free");
    const column = this.columns.findIndex((u, j) => j > 0 && this.roles[u] !== "zero" && this.rows[unknown][j] !== 0);
    if (column < 0) return 0;
    this.pivot(unknown, column);
    this.roles[unknown] = "zero";
    return column;
  }

  /** Drops the inequality on an unknown. */
  release(unknown: number): void {
    this.roles[unknown] = "free";
  }

  value(unknown: number): Fraction {
    const row = this.rows[unknown];
    return new Fraction(BigInt(row[0]), BigInt(row[this.width]));
  }

  floor(unknown: number): Int {
    return quotient(this.rows[unknown][0], this.rows[unknown][this.width]);
  }

  ceiling(unknown: number): Int {
    return negate(quotient(negate(this.rows[unknown][0]), this.rows[unknown][this.width]));
  }

  /** The first variable that is not an integer in the sample, or -1. */
  fractionalVariable(): number {
    for (let variable = 0; variable < this.width - 1; variable++) {
      const row = this.rows[variable];
      if (row[this.width] !== 1 && remainder(row[0], row[this.width]) !== 0) return variable;
    }
    return -1;
  }

  /** The sample as [1, x₁, …, xₙ], if it is integral. */
  integerSample(): Row | undefined {
    return this.fractionalVariable() < 0 ? scaledSample(this.rows, this.width) : undefined;
  }

  /** Moves the sample until it satisfies all inequalities (the dual simplex); false if no rational point does. */
  restore(): boolean {
    for (let violated = this.violated(); violated >= 0; violated = this.violated()) {
      const column = this.improvingColumn(this.rows[violated], 1);
      if (column === 0) return false;
      this.pivot(violated, column);
    }
    return true;
  }

  /**
   * Moves a feasible sample to where an unknown is least (the primal simplex); false if it is unbounded below.
   * The `frozen` columns stay at zero.
   */
  minimize(unknown: number, frozen?: readonly boolean[]): boolean {
    for (;;) {
      const objective = this.rows[unknown];
      const column = this.improvingColumn(objective, -1, frozen);
      if (column === 0) return true;
      const blocking = this.blocking(column, objective[column] < 0 ? 1 : -1);
      if (blocking < 0) return false;
      this.pivot(blocking, column);
    }
  }

  /**
   * Moves a feasible sample to the lexicographic minimum of the variables; false if there is none. Afterwards each
   * column is lexicographically positive: the first variable that it moves, it increases.
   */
  minimizeLexicographically(): boolean {
    const frozen = this.columns.map(() => false);
    for (let variable = 0; variable < this.width - 1; variable++) {
      if (!this.minimize(variable, frozen)) return false;
      for (let column = 1; column < this.width; column++) frozen[column] ||= this.rows[variable][column] !== 0;
    }
    return true;
  }

  private violated(): number {
    const { rows, roles } = this;
    for (let unknown = this.width - 1; unknown < rows.length; unknown++) {
      if (rows[unknown][0] < 0 && roles[unknown] === "nonNegative") return unknown;
    }
    return -1;
  }

  /** A column that can move `row` in the direction `sign`, or 0. Free columns go first: they never come back. */
  private improvingColumn(row: Row, sign: 1 | -1, frozen?: readonly boolean[]): number {
    const { columns, roles } = this;
    let best = 0;
    let free = 0;
    for (let column = 1; column < this.width; column++) {
      const entry = row[column];
      if (entry === 0 || frozen?.[column]) continue;
      const role = roles[columns[column]];
      if (role === "free") {
        if (entry === 1 || entry === -1) return column;
        free = column;
      } else if (role === "nonNegative" && entry > 0 === sign > 0 && (best === 0 || columns[column] < columns[best])) {
        best = column;
      }
    }
    return free || best;
  }

  /** The inequality that first reaches zero as a column moves in the direction `sign`, or -1. */
  private blocking(column: number, sign: 1 | -1): number {
    const { rows, roles } = this;
    let best = -1;
    for (let unknown = this.width - 1; unknown < rows.length; unknown++) {
      const row = rows[unknown];
      if (row[column] === 0 || row[column] > 0 === sign > 0 || roles[unknown] !== "nonNegative") continue;
      if (row[0] === 0) return unknown;
      if (
        best < 0 ||
        multiply(row[0], magnitude(rows[best][column])) < multiply(rows[best][0], magnitude(row[column]))
      ) {
        best = unknown;
      }
    }
    return best;
  }

  private pivot(unknown: number, column: number): void {
    pivotRows(this.rows, this.rows[unknown], column);
    this.columns[column] = unknown;
  }
}
