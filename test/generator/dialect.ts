import type { Nest } from "./nest.ts";
import type { Storage } from "./storage.ts";

/** The lines in front of the nests, those of one nest, and those that make the calls. */
export interface Dialect {
  opening(nests: readonly (readonly [Nest, Storage])[]): string[];
  nest(nest: Nest, storage: Storage): string[];
  closing(nests: readonly (readonly [Nest, Storage])[]): string[];
}
