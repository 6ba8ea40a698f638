/** Plans the versions of a region, and the choice among them. */
import { stepsSpent, withinSteps } from "@hedron/polyhedra";
import {
  forecastsOf,
  mostVersions,
  originalOrder,
  rewriteBody,
  type ScheduledScop,
  type Scop,
  type Selection,
  type Statement,
  type Target,
  type Version,
  type Versions,
} from "@hedron/scop";
import { withLoopsOverResults } from "../analysis/by-result.ts";
import { checkForm } from "../analysis/check/form.ts";
import { checkSchedule } from "../analysis/check/legality.ts";
import { withStorage } from "../analysis/storage/layout.ts";
import type { Backend } from "./backend.ts";
import { versionOf } from "./lowering.ts";
import { hasOwnTileSizes, type ScheduleOptions } from "./options.ts";
import { hasBlocks, type Order, ordersAt, spellingsOf } from "./orders.ts";
import { Forecaster } from "./selection/forecaster.ts";
import { isIllServed, isWorthItsCode, type ShapeName, shortfallAt, sizesFor } from "./selection/shapes.ts";
import { inStoredNames, restoreOrder, type StoredOrder, storeOrder, UnfitOrder } from "./stored-order.ts";
import type { Spellings } from "./studies.ts";
import type { Sizes } from "./workload/sizes.ts";
import { Workload } from "./workload/workload.ts";

export type Outcome =
  | (Versions & {
      readonly kind: "optimized";
      /** The first version, for a tuning file. */
      stored(): StoredOrder;
      /** All versions, for an equal model. */
      storedPlan(): StoredPlan;
      /** The plan for the model as written, in case that of another spelling comes out too large. */
      readonly plainer?: () => Outcome;
    })
  | { readonly kind: "declined"; readonly reason: string };

export interface StoredVersion {
  readonly name: string;
  readonly order: StoredOrder;
}

export interface StoredPlan {
  readonly versions: readonly StoredVersion[];
  readonly selection?: Selection;
}

/** The original order, with storage for the temporaries. */
export function keepOrder(scop: Scop): ScheduledScop {
  return { scop, tree: withStorage(scop, originalOrder(scop.statements)) };
}

interface Planned {
  readonly order: Order;
  readonly version: Version;
}

const noGain = "no other order of these loops is predicted to be faster";
/** A tuned tree has won a measurement, so it counts as gaining this much at large sizes, whatever the model says. */
const gainOfTuned = 3;
/** What a version for the sizes of a profile must be predicted to gain there. It is then the first to run. */
const gainOfProfiled = 1.25;
/** Only a nest that was this quick to plan gets further versions, and each may take as long again. */
const stepsPerVersion = 400_000;

export class Planner {
  readonly workload: Workload;
  readonly spellings: Spellings;
  private knownForecaster: Forecaster | undefined;

  /** The model must be normalized, and have a statement. */
  constructor(
    private readonly backend: Backend,
    original: Scop,
    target: Target,
    private readonly options: ScheduleOptions,
  ) {
    const scop = { ...original, statements: original.statements.map(withoutOverflowFlags) };
    // Subscripts along diagonals would pass for the windows of a filter.
    this.workload = new Workload(withLoopsOverResults(scop));
    this.spellings = spellingsOf(scop, this.workload.large, target, options);
  }

  get forecaster(): Forecaster {
    this.knownForecaster ??= new Forecaster(this.backend, this.workload, this.spellings.asWritten);
    return this.knownForecaster;
  }

  plan(): Outcome {
    const { options } = this;
    if (options.version === "original") return declined("-hedron-force-version=original keeps the loops");
    const start = stepsSpent();
    const orders = ordersAt(this.backend, this.spellings, this.workload.large, options);
    const outcome = this.planWith(orders, stepsSpent() - start <= stepsPerVersion);
    return outcome.kind === "optimized" && orders.length > 1
      ? { ...outcome, plainer: () => this.planWith(orders.slice(1), false) }
      : outcome;
  }

  private planWith(orders: readonly Order[], wasQuick: boolean): Outcome {
    const { options } = this;
    const large = this.lowerFirst(orders, "large");
    if (large === undefined)
      return orders.length > 0 ? declined("a temporary would need storage of unknown size") : this.chosenAmong([]);
    if (options.version === "large" || (options.processUnprofitable && !options.version)) return this.outcome([large]);
    if (options.version === "small" || options.version === "skinny")
      return this.outcome([this.planFor(options.version, [large]) ?? large]);
    if (hasOwnTileSizes(options) || options.parallelForce) return this.outcome([large], this.beyondTinyCalls());
    if (options.isTuned) return this.tuned(large);

    const hasRun = ({ version }: Planned): boolean => options.usual?.versions?.includes(version.name) ?? true;
    if (options.isLean || options.usual?.versions?.every((name) => name === "large")) return this.chosenAmong([large]);
    const mayAdd = options.furtherVersions !== false && wasQuick;
    const [, ...further] = mayAdd
      ? this.withFurtherVersions(large, orders)
      : this.withRunnerUp([large], orders, "small");
    return this.chosenAmong([large, ...further.filter(hasRun)]);
  }

  /** With a version for the sizes of a profile, if that is predicted to beat the others there. */
  private chosenAmong(general: readonly Planned[]): Outcome {
    const { usual, version } = this.options;
    if (general.length === 0 && (usual === undefined || version)) return declined(noGain);
    const { forecaster } = this;
    const sizes = usual && this.workload.withValues(usual.sizes);
    const isBetter = (order: Order): boolean =>
      sizes !== undefined &&
      [forecaster.original, ...general.map((each) => each.order)].every(
        (other) => forecaster.cyclesOf(order, sizes) * gainOfProfiled < forecaster.cyclesOf(other, sizes),
      );
    const isKnown = usual !== undefined && this.workload.dimensions.some(({ name }) => usual.sizes.has(name));
    const generalOrders = general.map(({ order }) => order);
    // Where those do as well as at the sizes that they were planned for, another search would find them again.
    const mayPlan =
      sizes && isKnown && !usual.isMinor && shortfallAt(sizes, forecaster, generalOrders) >= gainOfProfiled;
    const own = mayPlan ? withinSteps(stepsPerVersion, () => this.planAt(sizes, "profiled", isBetter)) : undefined;
    const [first, ...others] = own ? [...general.slice(0, mostVersions - 1), own] : general;
    if (first === undefined) return declined(noGain);
    const orders = [first, ...others].map(({ order }) => order);
    const leader = own ?? general.find((each) => each.version.name === usual?.versions?.[0]);
    const selection = forecaster.select(
      orders,
      undefined,
      sizes && isKnown ? { sizes, order: leader?.order } : undefined,
    );
    if (forecastsOf(selection.decision).every(({ favourite }) => favourite === 0)) return declined(noGain);
    return this.outcome([first, ...others], { ...selection, isMeasured: true });
  }

  /** The plan of an equal model. @throws UnfitOrder */
  planAgain({ versions, selection }: StoredPlan): Outcome {
    const [first, ...others] = versions.map((each) => this.restored(each));
    return this.outcome([first, ...others], selection);
  }

  /** With the versions that a profile has kept, in place of the searches that found them. @throws UnfitOrder */
  planRecorded(versions: readonly StoredVersion[]): Outcome {
    return this.chosenAmong(versions.map((each) => this.restored(each)));
  }

  /** @throws UnfitOrder */
  planStored(order: StoredOrder): Outcome {
    const planned = this.restored({ name: "large", order });
    return this.options.processUnprofitable || this.options.version ? this.outcome([planned]) : this.tuned(planned);
  }

  private restored({ name, order: stored }: StoredVersion): Planned {
    const order = restoreOrder(stored, this.spellings, this.options);
    const refuse = ([fault]: readonly string[]): void => {
      if (fault) throw new UnfitOrder(inStoredNames(fault, order));
    };
    return UnfitOrder.onFault(() => {
      refuse(checkForm({ ...order.problem.scop, statements: order.statements }, order.tree));
      const version = versionOf(this.backend, order, name, this.options);
      if (version === undefined) throw new UnfitOrder("a temporary would need storage of unknown size");
      refuse(checkSchedule(version));
      return { order, version };
    });
  }

  private tuned(planned: Planned): Outcome {
    return this.outcome([planned], { ...this.forecaster.select([planned.order], gainOfTuned), isMeasured: false });
  }

  /** For a tree that the user has asked for. */
  private beyondTinyCalls(): Selection {
    const { work, lengths } = this.forecaster.measures;
    const decision = { kind: "forecast", favourite: 1, cyclesPerWork: [1, 1] } as const;
    return { work, lengths, leastWork: this.forecaster.leastWork(), decision, isMeasured: false };
  }

  private withFurtherVersions(large: Planned, runnersUp: readonly Order[]): [Planned, ...Planned[]] {
    const { forecaster } = this;
    const planned: [Planned, ...Planned[]] = [large];
    for (const shape of ["small", "skinny"] as const) {
      // Where there is too little for the copies of blocks to pay, the order without them is the one that is missing.
      if (shape === "skinny" && hasBlocks(large.order)) return this.withRunnerUp(planned, runnersUp, shape);
      const orders = planned.map(({ order }) => order);
      const sizes = sizesFor(shape, forecaster, orders);
      if (sizes === undefined || !isIllServed(sizes, forecaster, orders)) continue;
      const further = withinSteps(stepsPerVersion, () =>
        this.planAt(sizes, shape, (order) => isWorthItsCode(order, forecaster, orders)),
      );
      if (further) planned.push(further);
    }
    return planned;
  }

  /** The order that was found for the model as written costs no further search, and may serve another shape. */
  private withRunnerUp(
    planned: [Planned, ...Planned[]],
    orders: readonly Order[],
    shape: ShapeName,
  ): [Planned, ...Planned[]] {
    const taken = planned.map(({ order }) => order);
    const others = this.options.furtherVersions === false ? [] : orders.slice(orders.indexOf(taken[0]) + 1);
    const further = this.lowerFirst(others, shape, (order) => isWorthItsCode(order, this.forecaster, taken));
    return further ? [...planned, further] : planned;
  }

  private planFor(shape: ShapeName, others: readonly Planned[]): Planned | undefined {
    const orders = others.map(({ order }) => order);
    const sizes = sizesFor(shape, this.forecaster, orders);
    return sizes && this.planAt(sizes, shape);
  }

  private planAt(
    sizes: Sizes,
    shape: ShapeName | "profiled",
    isWanted?: (order: Order) => boolean,
  ): Planned | undefined {
    return this.lowerFirst(ordersAt(this.backend, this.spellings, sizes, this.options), shape, isWanted);
  }

  private lowerFirst(
    orders: readonly Order[],
    name: string,
    isWanted?: (order: Order) => boolean,
  ): Planned | undefined {
    for (const order of orders) {
      if (isWanted && !isWanted(order)) continue;
      const version = versionOf(this.backend, order, name, this.options);
      if (version) return { order, version };
    }
    return undefined;
  }

  private outcome([first, ...others]: readonly [Planned, ...Planned[]], selection?: Selection): Outcome {
    return {
      kind: "optimized",
      versions: [first.version, ...others.map(({ version }) => version)],
      selection,
      stored: () => storeOrder(first.order, this.spellings),
      storedPlan: () => ({
        versions: [first, ...others].map(({ order, version }) => ({
          name: version.name,
          order: storeOrder(order, this.spellings),
        })),
        selection,
      }),
    };
  }
}

export function declined(reason: string): Outcome {
  return { kind: "declined", reason };
}

/** A sum that cannot overflow in the source's order may do so in another, and still end at the same value. */
function withoutOverflowFlags(statement: Statement): Statement {
  if (statement.reduction === undefined) return statement;
  return rewriteBody(statement, (node) =>
    node.kind === "operation" && node.opcode === statement.reduction ? { ...node, flags: [] } : node,
  );
}
