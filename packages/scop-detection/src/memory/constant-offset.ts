import type { Value } from "@hedron/ir";
import type { Region } from "../regions/region.ts";
import { addressStep } from "./pointers.ts";

/** The address as a pointer plus a constant. */
export function withoutConstantOffset(address: Value, region: Region): { pointer: Value; bytes: bigint } {
  const step = addressStep(address, region.facts.layout);
  if (!step || region.isSealed(address) || step.indices.length > 0) return { pointer: address, bytes: 0n };
  const { pointer, bytes } = withoutConstantOffset(step.pointer, region);
  return { pointer, bytes: bytes + step.bytes };
}
