export { checkSchedule } from "./analysis/check/legality.ts";
export { type Dependence, dependencesOf, primed } from "./analysis/dependences/dependences.ts";
export { markIndependent } from "./analysis/dependences/independence.ts";
export {
  eliminateDeadCode,
  expandScalars,
  forwardOperands,
  mapScalars,
  normalize,
  simplify,
} from "./analysis/normalize/index.ts";
export { UnboundedTemporary, withStorage } from "./analysis/storage/layout.ts";
export { cachesOf } from "./cpu/machine.ts";
export { keepOrder, type Outcome, optimize } from "./planner/optimize.ts";
export type { ScheduleOptions } from "./planner/options.ts";
