/**
 * Addresses that data choose among a few affine ones, as in `q[wind > 0 ? i - 1 : i]`. The address is evaluated once for
 * each way that the choices behind it can go, and the access becomes one access for each, under that condition.
 */
import { addressOf, type Instruction, type Load, type Store } from "@hedron/ir";
import type { Choice, Symbolic } from "../evolution/symbolic.ts";
import type { Modelling } from "../modelling.ts";

export interface Alternative {
  readonly choices: readonly Choice[];
  readonly address: Symbolic;
}

/** Each is loaded or stored under a mask, so more would cost as much as a gather. */
const mostAlternatives = 4;

export function chosenAddressesOf(modelling: Modelling, access: Load | Store): Alternative[] | undefined {
  const { region, control, evolution, premises } = modelling;
  const scope = region.loopOf(access.parent);
  const found: Alternative[] = [];
  const pending: (readonly Choice[])[] = [[]];
  for (let choices = pending.shift(); choices; choices = pending.shift()) {
    const made = choices;
    const { value, open } = evolution.supposing(made, addressOf(access), scope);
    if (value) found.push({ choices, address: premises.prune(value, control.reachOf(access.parent).domain) });
    else if (!open || region.loopOf(open.parent) !== scope) return undefined;
    else pending.push(...waysOf(modelling, open).map((operand) => [...made, { chooser: open, operand }]));
    if (found.length + pending.length > mostAlternatives) return undefined;
  }
  const areAffine = found.every(({ address }) => address.pieces.every(({ value }) => value.isLinearInCounters));
  return areAffine && found.length > 1 ? found : undefined;
}

function waysOf({ control }: Modelling, chooser: Instruction): number[] {
  if (chooser.opcode !== "phi") return [1, 2];
  return control.edgesInto(chooser.parent).map(({ from }) => chooser.blocks.indexOf(from));
}
