/** From a region to its model. */
import { type Block, type Instruction, terminatorOf, type Value } from "@hedron/ir";
import type { Variable } from "@hedron/polyhedra";
import {
  type Expression,
  type Input,
  isCounter,
  nodesOf,
  type Scop,
  type Site,
  variablesOfFormula,
  variablesOfNode,
  variablesOfStatement,
  variablesOfTest,
} from "@hedron/scop";
import { ConditionalLoop, requireMainWorkConditional } from "./control/conditional-loops.ts";
import { learnContext } from "./control/context.ts";
import { assumeMainCase } from "./control/main-case.ts";
import { Inputs, NotHoistable } from "./inputs.ts";
import { Arrays } from "./memory/arrays.ts";
import { asObstacle, assumeAllocated } from "./memory/buffer-arrays.ts";
import { namedRowsOf } from "./memory/named-rows.ts";
import { requireReadsWithinScatters } from "./memory/scatters.ts";
import { type UsualStrides, usualStridesOf } from "./memory/usual-strides.ts";
import type { Modelling } from "./modelling.ts";
import type { Presumptions } from "./presumptions.ts";
import { RegionAnalyses } from "./region-analyses.ts";
import { chainBeyond, longestInRegion } from "./regions/chains.ts";
import { errnoOf } from "./regions/effects.ts";
import type { Region } from "./regions/region.ts";
import { Declined } from "./rejection.ts";
import { Scans } from "./scans.ts";
import { DataFlow } from "./statements/data-flow.ts";
import { buildStatements, limitAssignments } from "./statements/statements.ts";

const mostAttempts = 8;

const isStore = ({ opcode }: Instruction): boolean => opcode === "store";

export interface Model {
  readonly scop: Scop & { site: Site };
  /** It holds a scatter or a check on data, which the nests inside it do without. */
  readonly isTentative: boolean;
  /** What further models of the region might presume. */
  namedRows(): Presumptions["rows"];
  usualStrides(): UsualStrides[];
}

/** Throws `Declined` if there is no model. */
export function modelRegion(region: Region, presumed: Presumptions, ignoreAliasing: boolean): Model {
  const chain = chainBeyond(longestInRegion, region.blocks);
  if (chain) throw chain;
  const pinned = new Set<Instruction>();
  const presumedEdges = new Map<Block, Block>();
  let explanation: Declined | undefined;
  for (let attempt = 0; attempt < mostAttempts; attempt++) {
    try {
      return build(new RegionAnalyses(region, pinned, presumedEdges, presumed), ignoreAliasing);
    } catch (error) {
      if (
        error instanceof Declined &&
        ["unknown-trip-count", "check-on-data", "data-dependent-loop"].includes(error.reason)
      )
        throw explanation ?? error;
      if (error instanceof ConditionalLoop) {
        presumedEdges.set(error.edge.from, error.edge.to);
        explanation ??= new Declined("data-dependent-loop", terminatorOf(error.edge.from));
        continue;
      }
      if (!(error instanceof NotHoistable)) throw error;
      for (const instruction of error.instructions) pinned.add(instruction);
      explanation ??= error.explanation;
    }
  }
  throw explanation ?? new Declined("too-complex");
}

function build(modelling: Modelling, ignoreAliasing: boolean): Model {
  const { region, control, premises } = modelling;
  learnContext(modelling);
  modelling.parameters.assumeUsualValues();
  assumeMainCase(modelling);
  if (!region.facts.isBasic) modelling.evolution.reconsider();
  control.follow();
  requireMainWorkConditional(modelling);
  const nests = region.nests.filter(({ header }) => control.isLive(header));
  limitAssignments(control.liveBlocks().flatMap(({ instructions }) => instructions.filter(isStore)).length);
  const flow = new DataFlow(modelling);
  if (nests.length === 0 || flow.effects.size + flow.liveOuts.length === 0) throw new Declined("no-effect");
  for (const instruction of flow.instructions.filter((each) => region.facts.buffers.bookkeeping.has(each))) {
    if (flow.needed.has(instruction)) throw asObstacle(instruction);
    if (region.facts.buffers.allocations.has(instruction)) assumeAllocated(modelling, instruction);
  }
  const memory = new Arrays(modelling, flow.allReferences(), [...flow.indirect.values()]);
  const setsErrno = [...flow.effects].find((effect) => errnoOf(effect).length > 0);
  if (setsErrno && memory.reachesErrno()) throw new Declined("call", setsErrno, "the nest also uses errno");
  const { statements, temporaries, liveOuts } = buildStatements(modelling, flow, memory);

  if (statements.length === 0) throw new Declined("no-effect");
  requireReadsWithinScatters(statements, (instruction) => flow.orderOf(instruction));

  const scans = new Scans(modelling, flow, memory);
  const inputs = new Inputs(modelling, flow, memory);
  inputs.addCells();
  const addParameters = (names: readonly Variable[]): void => {
    for (const name of names) if (!isCounter(name)) inputs.addParameter(name);
  };
  const addInputs = (nodes: readonly Expression[]): void => {
    for (const node of nodes) if (node.kind === "input") inputs.addNamed(node.name);
  };
  for (const statement of statements) {
    addParameters(variablesOfStatement(statement));
    addInputs(nodesOf(statement.predicate, statement.value));
  }
  const surveyed = new Map<Value, Input["source"]>(
    region.facts.obligations.surveys
      .filter(({ block }) => control.isLive(block))
      .map((survey) => [survey.result, scans.sourceFor(survey)]),
  );
  for (const source of [...scans.inputs.map((input) => input.source), ...surveyed.values()]) {
    if (!("domain" in source)) continue;
    addParameters([...source.domain.variables(), ...nodesOf(source.value).flatMap(variablesOfNode)]);
    addInputs(nodesOf(source.value));
  }
  // An input can bring in an array or an assumption, and those can bring in further inputs.
  for (let count = -1; count !== inputs.inputs.length; ) {
    count = inputs.inputs.length;
    for (const { storage } of memory.list()) {
      if (storage.kind !== "memory") continue;
      if (storage.base.kind === "input") inputs.addNamed(storage.base.name);
      addParameters([storage.offset, ...storage.strides].flatMap(variablesOfFormula));
    }
    for (const assumed of premises.assumptions())
      if (assumed.kind === "holds") addParameters(variablesOfTest(assumed.test));
  }
  const unused = premises.context.variables().filter((name) => !inputs.parameters.some((used) => used.name === name));
  const scop: Model["scop"] = {
    inputs: [...withSurveysLast(inputs.inputs, surveyed), ...scans.inputs],
    parameters: [...inputs.parameters, ...scans.inputs.map(({ name }) => ({ name, input: name, signed: false }))],
    context: premises.context.shadow(unused).withoutRedundancy("rational"),
    assumptions: [...premises.assumptions(), ...memory.assumptions(ignoreAliasing), ...scans.assumptions],
    arrays: [...memory.list(), ...temporaries],
    statements,
    site: {
      start: region.start,
      end: { kind: "edges", to: region.exit },
      blocks: region.start.kind === "before" ? [region.head, ...region.blocks] : region.blocks,
      nests: nests.map(({ header }) => terminatorOf(header)),
      liveOuts,
    },
  };
  return {
    scop,
    isTentative: flow.scatters.length > 0 || control.checks.some(({ failure }) => failure),
    namedRows: () => namedRowsOf(modelling, flow.allReferences()),
    usualStrides: () => usualStridesOf(modelling, flow.allReferences()),
  };
}

/** A survey may need any other input, so none may need it. */
function withSurveysLast(inputs: readonly Input[], surveyed: ReadonlyMap<Value, Input["source"]>): Input[] {
  const surveys = inputs.flatMap((input) => {
    const source = input.source.kind === "host" && surveyed.get(input.source.value);
    return source ? { ...input, source } : [];
  });
  const isSurvey = (name: string): boolean => surveys.some((survey) => survey.name === name);
  const others = inputs.filter(({ name }) => !isSurvey(name));
  const needsSurvey = ({ source }: Input): boolean =>
    "value" in source &&
    source.kind !== "host" &&
    (("when" in source ? source.when : source.domain).variables().some(isSurvey) ||
      nodesOf(source.value).some((node) => node.kind === "input" && isSurvey(node.name)));
  if (surveys.length > 0 && [...others, ...surveys].some(needsSurvey)) throw new Declined("unknown-trip-count");
  return [...others, ...surveys];
}
