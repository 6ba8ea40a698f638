/**
 * The numbers of the cost model. Their values are in `machines/generic.json`, unless a CPU's own file has others.
 * Each has one of three sources:
 *
 * - published: typical of the instruction tables of current x86 and Arm cores;
 * - fitted: by `npm run bench -- fit`, to the timings in `benchmarks/fit/timings/`;
 * - estimated: set by reading timings, where too few of the stored ones bear on it for a fit.
 */

interface Rate {
  readonly unit: "cycles" | "slots" | "instructions" | "lines" | "steps" | "factor";
  readonly source: "published" | "fitted" | "estimated";
  readonly of: string;
}

export const rateTable = {
  // Ports
  arithmeticSlot: { unit: "cycles", source: "published", of: "an instruction on the arithmetic ports" },
  load: { unit: "cycles", source: "published", of: "a load from the first cache" },
  store: { unit: "cycles", source: "published", of: "a store to the first cache" },
  instruction: { unit: "cycles", source: "fitted", of: "any instruction, beside the time of the busiest port" },
  floatLatency: { unit: "cycles", source: "published", of: "the wait for a floating-point sum or product" },
  divideLatency: { unit: "cycles", source: "published", of: "the wait for a quotient" },
  divide: { unit: "cycles", source: "published", of: "the divider, for 256 bits of quotients" },
  rootLatency: { unit: "cycles", source: "published", of: "the wait for a square root" },
  root: { unit: "cycles", source: "published", of: "the divider, for 256 bits of square roots" },
  libraryCall: { unit: "slots", source: "estimated", of: "a call of the math library, which takes as many cycles" },
  integerSlot: { unit: "slots", source: "fitted", of: "an operation on scalar integers" },
  extendedTransfer: { unit: "factor", source: "fitted", of: "moving a real of more than 64 bits, against any other" },
  lineWideTransfer: {
    unit: "factor",
    source: "fitted",
    of: "moving a vector as long as a line, which mostly spans two",
  },
  takenShare: { unit: "factor", source: "fitted", of: "the code under a branch on data, against running it always" },
  branchOnData: { unit: "cycles", source: "estimated", of: "a point of a scalar tile that branches on data" },

  // Lanes
  lookUpSlots: { unit: "slots", source: "estimated", of: "a lane that is loaded from an address that data give" },
  brokenRuns: {
    unit: "factor",
    source: "estimated",
    of: "the vectors of a table of subscripts that name no adjacent cells",
  },
  byteDistances: { unit: "factor", source: "fitted", of: "LLVM's sum of differences of bytes, against widening them" },
  shortProducts: { unit: "factor", source: "estimated", of: "LLVM's sum of 16-bit products, against widening them" },
  shiftedNeighbours: {
    unit: "factor",
    source: "estimated",
    of: "a stencil that shifts aligned vectors, against loading each neighbour",
  },
  shiftedHalves: { unit: "factor", source: "estimated", of: "the same, with vectors half as long as a line" },
  laneShift: { unit: "slots", source: "estimated", of: "moving a vector by one lane, and filling the gap" },
  productTile: {
    unit: "factor",
    source: "estimated",
    of: "a tile of rows by vectors, which only its arithmetic holds up, against other loops with as many instructions",
  },
  pairedSteps: { unit: "factor", source: "estimated", of: "a tile of narrow sums that takes two steps at once" },
  quietComparison: { unit: "slots", source: "estimated", of: "comparing vectors of reals without raising a flag" },
  transposeSlots: { unit: "slots", source: "fitted", of: "the shuffles for each piece of a transposed block" },
  gatherSlots: { unit: "slots", source: "fitted", of: "moving one lane into or out of a vector" },
  pairShuffle: { unit: "cycles", source: "published", of: "taking real and imaginary parts apart" },
  straddledReload: { unit: "cycles", source: "estimated", of: "a load that spans two recent stores" },
  gatheredReload: { unit: "cycles", source: "estimated", of: "a load of lanes that were just stored one by one" },

  // Partial tiles
  maskedVector: { unit: "cycles", source: "fitted", of: "the mask of one vector of one access" },
  maskedStore: { unit: "cycles", source: "published", of: "a store under a mask, which is microcode on some cores" },
  emulatedMask: { unit: "cycles", source: "fitted", of: "a lane of a masked transfer that has no instruction" },
  maskedSum: { unit: "cycles", source: "fitted", of: "loading and storing one held vector under a mask" },
  maskedReload: { unit: "cycles", source: "fitted", of: "a load that overlaps a recent masked store" },
  holedReload: { unit: "cycles", source: "estimated", of: "the loads of a stencil after a store to every other lane" },
  gatheredLane: { unit: "cycles", source: "fitted", of: "one lane of a masked gather" },
  edgePoint: { unit: "cycles", source: "fitted", of: "a point that runs alone because its tile is partial" },
  leftOverLane: { unit: "cycles", source: "fitted", of: "a lane of a step that is left over from transposed blocks" },
  maskedRowEnd: { unit: "cycles", source: "fitted", of: "ending a row with a masked store" },
  guardedInLanes: {
    unit: "factor",
    source: "estimated",
    of: "an operation in lanes under a condition, against one without",
  },
  testedPoint: { unit: "cycles", source: "fitted", of: "testing whether a scalar point lies in the domain" },

  // Loops
  outerIteration: { unit: "cycles", source: "fitted", of: "an iteration of a loop that holds others" },
  tileIteration: { unit: "cycles", source: "fitted", of: "an iteration of a loop over tiles" },
  llvmLoopEntry: { unit: "cycles", source: "fitted", of: "entering a loop that LLVM has vectorized" },
  loopEntry: { unit: "cycles", source: "fitted", of: "entering a scalar loop" },
  vectorLoopEntry: { unit: "cycles", source: "fitted", of: "entering a loop of vectors" },
  loopBranch: { unit: "cycles", source: "fitted", of: "the branch of one iteration" },
  window: { unit: "instructions", source: "fitted", of: "the distance over which short chains overlap" },
  bandEdge: { unit: "steps", source: "estimated", of: "both edges of a band, for each point of a tile" },

  // Memory
  lineFromSecond: { unit: "cycles", source: "estimated", of: "a streamed line that enters the first cache" },
  lineFromThird: { unit: "cycles", source: "estimated", of: "a streamed line that enters the second cache" },
  lineFromCore: { unit: "cycles", source: "estimated", of: "a line that one core writes and another then reads" },
  lineFromMemory: { unit: "cycles", source: "estimated", of: "a streamed line that enters the third cache" },
  writeBack: { unit: "factor", source: "estimated", of: "a written line, against one that is only read" },
  jump: { unit: "lines", source: "estimated", of: "a jump in a stream, after which the prefetchers start anew" },
  prefetchedJump: { unit: "lines", source: "estimated", of: "a jump to lines that the code has asked for" },
  acrossBuffer: { unit: "cycles", source: "estimated", of: "copying a cell down a column of a block's buffer" },
  skippedLines: { unit: "factor", source: "fitted", of: "the lines of a read under a branch on data, against all" },
  hidingWork: { unit: "factor", source: "fitted", of: "the arithmetic that hides half of an equal wait for lines" },
  setConflict: { unit: "cycles", source: "fitted", of: "a point of a tile with twice the rows that a set holds" },
  pageFault: { unit: "cycles", source: "estimated", of: "a byte of fresh pages" },
  packedCell: { unit: "cycles", source: "fitted", of: "copying one cell to a packed buffer" },
  packedEdgeCell: { unit: "cycles", source: "fitted", of: "gathering one cell of a partial panel" },
  packStart: { unit: "cycles", source: "fitted", of: "starting one packed copy" },

  // Threads and the guard
  teamStart: { unit: "cycles", source: "estimated", of: "starting a team, and waiting for its slowest member" },
  teamWake: { unit: "cycles", source: "estimated", of: "creating threads, or waking them after serial work" },
  guard: { unit: "cycles", source: "fitted", of: "the choice of a version, the calls, and the tests on sizes" },
  overlapTest: { unit: "cycles", source: "estimated", of: "testing two arrays for overlap" },
  testedRow: { unit: "cycles", source: "fitted", of: "testing one row behind a pointer, for each level of their sort" },
  sparseRow: { unit: "cycles", source: "estimated", of: "the guard's passes over a row with bounds from data" },
  scannedCell: { unit: "cycles", source: "fitted", of: "one cell of the guard's search through data" },
  allocation: { unit: "cycles", source: "estimated", of: "a call of malloc and one of free, for a small block" },
  scratch: { unit: "cycles", source: "fitted", of: "taking scratch memory and giving it back" },
} as const satisfies Record<string, Rate>;

export type RateName = keyof typeof rateTable;
export type Rates = Readonly<Record<RateName, number>>;

export const rateNames = Object.keys(rateTable) as RateName[];
