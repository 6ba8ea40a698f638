/** What the user may ask of the scheduler. Every field has a default. */
export interface ScheduleOptions {
  /** Keep the stores to arrays that nothing reads afterwards, so that they can be compared with the original's. */
  readonly keepsEveryStore?: boolean;
  /** Share loops among threads. */
  readonly parallel?: boolean;
  /** Use threads however little work there is. */
  readonly parallelForce?: boolean;
  /** Transform whatever the predicted gain, and test no sizes at run time. */
  readonly processUnprofitable?: boolean;
  /** False: no cache tiles. */
  readonly tiling?: boolean;
  /** False: no register tiles. */
  readonly registerTiling?: boolean;
  /** Tile every band of two or more loops, whatever the predicted gain, with these sizes, outermost first. */
  readonly tileSizes?: readonly number[];
  /** The cache tile size for members that `tileSizes` does not reach. */
  readonly defaultTileSize?: number;
  /** Fuse wherever it is legal, and not only where the machine model predicts a gain. */
  readonly greedyFusion?: boolean;
  /** "min": distribute wherever it is legal. */
  readonly fusion?: "min";
  /** False: register tiles have no vector lanes. */
  readonly vectorize?: boolean;
  /** The lanes of a register tile's vectors, in place of the target's. */
  readonly vectorLanes?: number;
  /** Tile as for `tileSizes`, and tile each tile again at half the size. */
  readonly secondLevelTiling?: boolean;
  /** A measurement has shown a gain: transform whatever is predicted, but still send small calls to the original loops. */
  readonly isKnownToGain?: boolean;
  /** The other options come from a tuning file. The nest gets one version, and no measured choice. */
  readonly isTuned?: boolean;
  /** Every call runs the version for this shape, or the large one if the shape has none of its own. */
  readonly version?: "original" | "large" | "small" | "skinny";
  /** False: only the version for large sizes. */
  readonly furtherVersions?: boolean;
  /** Code counts for more than speed: one version, with narrow register tiles and plain edges. */
  readonly isLean?: boolean;
  /** What a profile knows of the calls. */
  readonly usual?: {
    /** The values of parameters. */
    readonly sizes: ReadonlyMap<string, number>;
    /** Those that ran. */
    readonly versions?: readonly string[];
    /** The nest takes too little time to deserve a search at these sizes. */
    readonly isMinor?: boolean;
  };
  /** The runner-up of this rank, in which the heaviest statements have other loops or tiles; 0 is the best plan. */
  readonly alternative?: number;
  /** Register tiles get about this multiple of the points that the model would choose. */
  readonly registerTileScale?: number;
  /** Each side of a cache tile is about this multiple of what the model would choose. */
  readonly cacheTileScale?: number;
}

export function hasOwnTileSizes({ tiling, tileSizes, defaultTileSize, secondLevelTiling }: ScheduleOptions): boolean {
  return tiling !== false && Boolean(tileSizes?.length || defaultTileSize || secondLevelTiling);
}

/** Whether the user has asked for a transformation, so that the source's order is no candidate. */
export function isForced(options: ScheduleOptions): boolean {
  return Boolean(options.processUnprofitable || options.isKnownToGain) || hasOwnTileSizes(options);
}
