import type { Access, Placement, Scop, Target } from "@hedron/scop";
import { rowOfCell } from "../../analysis/storage/layout.ts";
import { memo } from "../../memo.ts";
import type { Direction } from "./directions.ts";
import { type ArrayFacts, Layouts } from "./layouts.ts";
import type { Sizes } from "./sizes.ts";

/** What is planned: a region's statements, at one choice of sizes, for one target. */
export class Problem {
  /** The layouts at these sizes. They decide what the caches do. */
  readonly data: Layouts;

  /**
   * `code` has the layouts that instructions are chosen for. They are those at large sizes, whatever `sizes` are: code
   * for rows of a run-time length treats them as far apart, even when a call's rows have two cells.
   */
  constructor(
    readonly scop: Scop,
    readonly sizes: Sizes,
    readonly target: Target,
    readonly hasThreads: boolean,
    readonly code: Layouts = new Layouts(scop, sizes.large),
    private readonly privacy = new Map<Placement, Map<string, boolean>>(),
    /** The loops are the program's own, which lack the guard's knowledge. */
    readonly isOriginal = false,
  ) {
    this.data = new Layouts(scop, sizes);
  }

  /** The same statements at other sizes. */
  at(sizes: Sizes): Problem {
    if (sizes === this.sizes) return this;
    return new Problem(this.scop, sizes, this.target, this.hasThreads, this.code, this.privacy, this.isOriginal);
  }

  /** The same statements and sizes on another machine. */
  on(target: Target): Problem {
    return new Problem(this.scop, this.sizes, target, this.hasThreads, undefined, this.privacy, this.isOriginal);
  }

  withThreads(hasThreads: boolean): Problem {
    if (hasThreads === this.hasThreads) return this;
    return new Problem(this.scop, this.sizes, this.target, hasThreads, this.code, this.privacy, this.isOriginal);
  }

  asOriginal(hasThreads: boolean): Problem {
    return new Problem(this.scop, this.sizes, this.target, hasThreads, this.code, this.privacy, true);
  }

  array(name: string): ArrayFacts {
    return this.code.array(name);
  }

  /** How many bytes the access moves in one step along the direction, as far as the code can tell. */
  stepBytes(access: Access, direction: Direction): number {
    return this.code.stepBytes(access, direction);
  }

  /** Whether each cell of the temporary is used under only one value of the row. */
  isPrivateTo(row: Placement, temporary: string): boolean {
    const answers = memo(this.privacy, row, () => new Map());
    return memo(answers, temporary, () => rowOfCell(row, this.array(temporary).temporaryUses ?? []) !== undefined);
  }
}
