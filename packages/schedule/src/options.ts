/** What the user may ask of the scheduler. Every field has a default. */
export interface ScheduleOptions {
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
}

export function hasOwnTileSizes({ tiling, tileSizes, defaultTileSize, secondLevelTiling }: ScheduleOptions): boolean {
  return tiling !== false && Boolean(tileSizes?.length || defaultTileSize || secondLevelTiling);
}

/** Whether the user has asked for a transformation, so that the source's order is no candidate. */
export function isForced(options: ScheduleOptions): boolean {
  return Boolean(options.processUnprofitable) || hasOwnTileSizes(options);
}
