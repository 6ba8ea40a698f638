export { isSlowOperation } from "./analysis/accesses.ts";
export { checkSchedule } from "./analysis/check/legality.ts";
export { type Dependence, dependencesOf, primed } from "./analysis/dependences/dependences.ts";
export { markIndependent } from "./analysis/dependences/independence.ts";
export { GeneralModel } from "./analysis/general/general-model.ts";
export {
  eliminateDeadCode,
  expandScalars,
  forwardOperands,
  mapScalars,
  normalize,
  normalizeBasic,
  simplify,
} from "./analysis/normalize/index.ts";
export { UnboundedTemporary, withStorage } from "./analysis/storage/layout.ts";
export { cachesOf, ratesOf } from "./cpu/machine.ts";
export { type RateName, type Rates, rateNames, rateTable } from "./cpu/rates.ts";
export { planOffload } from "./gpu/offload.ts";
export { optimize, plannerFor } from "./optimize.ts";
export type { ScheduleOptions } from "./planner/options.ts";
export { keepOrder, type Outcome, type Planner, type StoredPlan, type StoredVersion } from "./planner/plan.ts";
export { parameterNumbers, restoreOrder, type StoredOrder, UnfitOrder } from "./planner/stored-order.ts";
