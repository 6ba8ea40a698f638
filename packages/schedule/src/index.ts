export { checkSchedule } from "./check/legality.ts";
export { type Dependence, dependencesOf, primed } from "./dependences.ts";
export { markIndependent } from "./independence.ts";
export {
  eliminateDeadCode,
  expandScalars,
  forwardOperands,
  mapScalars,
  normalize,
  simplify,
} from "./normalize/index.ts";
export { keepOrder, type Outcome, optimize } from "./optimize.ts";
export type { ScheduleOptions } from "./options.ts";
export { UnboundedTemporary, withStorage } from "./storage.ts";
