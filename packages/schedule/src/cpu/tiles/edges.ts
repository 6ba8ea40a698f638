/** The widths, in points, for which a partial tile around held sums has code with fewer vectors. */
export function narrowWidths(size: number, lanes: number): number[] {
  const vectors = size / lanes;
  const counts = new Set([Math.ceil(vectors / 3), Math.ceil(vectors / 2)].filter((count) => count < vectors));
  return lanes === 1 ? [] : [...counts].map((count) => count * lanes);
}

/** Wider blocks need shuffles across the halves of a register, and more registers than there are. */
export const transposedBlock = { steps: 8, bytes: 32 } as const;
