interface Named {
  readonly name: string;
  readonly controlFlowOnly?: boolean;
}

/** The analyses whose results a pass left true. */
export class Preserved {
  /** The pass changed nothing. */
  static readonly all = new Preserved(() => true);
  static readonly none = new Preserved(() => false);
  /** The pass changed instructions, but no block or edge. */
  static readonly controlFlow = new Preserved((analysis) => analysis.controlFlowOnly === true);

  private constructor(
    readonly has: (analysis: Named) => boolean,
    /** Named by `without`. A proxy goes only if it is named here or its source is invalidated. */
    readonly abandoned: readonly string[] = [],
  ) {}

  static of(...analyses: readonly Named[]): Preserved {
    return Preserved.none.with(...analyses);
  }

  with(...analyses: readonly Named[]): Preserved {
    const names = analyses.map(({ name }) => name);
    const abandoned = this.abandoned.filter((name) => !names.includes(name));
    return new Preserved((analysis) => names.includes(analysis.name) || this.has(analysis), abandoned);
  }

  without(...analyses: readonly Named[]): Preserved {
    const names = analyses.map(({ name }) => name);
    return new Preserved(
      (analysis) => !names.includes(analysis.name) && this.has(analysis),
      [...this.abandoned, ...names],
    );
  }
}
