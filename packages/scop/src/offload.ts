/** A region as it runs on a device, and when a call goes there. */
import type { Formula } from "./formula.ts";
import type { ScheduledScop } from "./schedule-tree.ts";

/** The sum of each amount times its rate. */
export type Cost = readonly { readonly amount: Formula; readonly rate: number }[];

/** The tree has launches. A call that does not go to the device, or fails there, runs on the CPU. */
export interface Offload extends ScheduledScop {
  readonly summary: string;
  /** The arrays in memory whose earlier content no instance reads, so that it need not be copied in. */
  readonly overwritten: readonly string[];
  /** As in a `Selection`. */
  readonly work: Formula;
  readonly leastWork: number;
  readonly lengths: readonly Formula[];
  /** The copies take the boxes around the cells. A call whose boxes hold more bytes than this stays on the CPU. */
  readonly mostBytes?: Cost;
  /** Without it, every call with that much work goes to the device. */
  readonly contest?: Contest;
}

/** What the cost model expects of a call, in cycles of the CPU. */
export interface Contest {
  readonly onCpu: Cost;
  /** Copies, launches and chains of dependent steps, which take about as long on any device. */
  readonly overhead: Cost;
  /** On the model's device. The runtime scales it to the one that it finds. */
  readonly throughput: Cost;
  /** The program may time both on its own calls. */
  readonly isMeasured: boolean;
}
