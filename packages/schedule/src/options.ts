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
  /** Cache tile sizes by band member, outermost first, in place of the machine model's. */
  readonly tileSizes?: readonly number[];
  /** The cache tile size for members that `tileSizes` does not reach. */
  readonly defaultTileSize?: number;
  /** Fuse wherever it is legal, and not only where the machine model predicts a gain. */
  readonly greedyFusion?: boolean;
}
