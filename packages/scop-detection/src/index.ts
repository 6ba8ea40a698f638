export { adviceClause, type Remedy, remedies } from "./advice.ts";
export { type DetectedScop, type Detection, type DetectionOptions, detectScops } from "./detect.ts";
export { firstStrideOffset } from "./memory/usual-strides.ts";
export { obstacles } from "./obstacles.ts";
export { printDetection, regionName } from "./print.ts";
export { explanations, type Rejection, type RejectionReason } from "./rejection.ts";
export type { PlainBuild } from "./rounding/plain-build.ts";
export type { BackEnd } from "./rounding/roundings.ts";
export { fortranName, isFortran, wordedFor } from "./wording.ts";
