import type { Block, Instruction } from "@hedron/ir";
import { ControlFlow } from "./control/control-flow.ts";
import { Conditions } from "./evolution/conditions.ts";
import { Evolution } from "./evolution/evolution.ts";
import { Inductions } from "./evolution/inductions.ts";
import { Invariants } from "./evolution/invariants.ts";
import { Parameters } from "./evolution/parameters.ts";
import { Premises } from "./evolution/premises.ts";
import { Names } from "./names.ts";
import type { Region } from "./regions/region.ts";

/** The analyses of one region. They call on each other: bounds are values, and values depend on trip counts. */
export class Modelling {
  readonly names = new Names();
  readonly premises = new Premises();
  readonly invariants: Invariants;
  readonly parameters: Parameters;
  readonly control = new ControlFlow(this);
  readonly evolution = new Evolution(this);
  readonly inductions = new Inductions(this);
  readonly conditions = new Conditions(this);

  constructor(
    readonly region: Region,
    pinned: ReadonlySet<Instruction>,
    /** The branches on data that are presumed always to go one way, and where to. */
    readonly presumedEdges: ReadonlyMap<Block, Block>,
  ) {
    this.invariants = new Invariants(region, this.names, pinned, (phi) =>
      this.control.possibleIncoming(phi).map(({ value }) => value),
    );
    this.parameters = new Parameters(region, this.invariants, this.premises);
  }
}
