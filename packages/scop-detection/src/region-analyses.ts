import type { Block, Instruction } from "@hedron/ir";
import { ControlFlowAnalysis } from "./control/control-flow.ts";
import { ConditionAnalysis } from "./evolution/conditions.ts";
import { EvolutionAnalysis } from "./evolution/evolution.ts";
import { InductionAnalysis } from "./evolution/inductions.ts";
import { Invariants } from "./evolution/invariants.ts";
import { Parameters } from "./evolution/parameters.ts";
import { Premises } from "./evolution/premises.ts";
import type { Conditions, ControlFlow, Evolution, Inductions, Modelling } from "./modelling.ts";
import { Names } from "./names.ts";
import type { Presumptions } from "./presumptions.ts";
import type { Region } from "./regions/region.ts";

export class RegionAnalyses implements Modelling {
  readonly names = new Names();
  readonly premises = new Premises();
  readonly invariants: Invariants;
  readonly parameters: Parameters;
  readonly control: ControlFlow = new ControlFlowAnalysis(this);
  readonly evolution: Evolution = new EvolutionAnalysis(this);
  readonly inductions: Inductions = new InductionAnalysis(this);
  readonly conditions: Conditions = new ConditionAnalysis(this);

  constructor(
    readonly region: Region,
    pinned: ReadonlySet<Instruction>,
    readonly presumedEdges: ReadonlyMap<Block, Block>,
    readonly presumed: Presumptions,
  ) {
    this.invariants = new Invariants(region, this.names, pinned, (phi) =>
      this.control.possibleIncoming(phi).map(({ value }) => value),
    );
    this.parameters = new Parameters(region, this.invariants, this.premises, presumed.values);
  }
}
