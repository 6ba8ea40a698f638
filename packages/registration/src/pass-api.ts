/** `hedron-loop-optimizer/pass`: what a user's scop pass needs. Later releases must keep all of it working. */
export type { Plugin } from "@hedron/pass-manager";
export { withStorage } from "@hedron/schedule";
export { originalOrder, type ScheduleTree, type Scop } from "@hedron/scop";
export { scopPass } from "./level.ts";
export type { ScopResult, ScopState, ScopTransform } from "./regions/scop-pass.ts";
