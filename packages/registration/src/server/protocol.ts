/**
 * The messages between the bridge and the server: lines of JSON on one socket. The bridge makes a request; the server
 * may ask questions, each answered at once, and ends with `Done`. A number names a value of the function by its place
 * among the arguments and then the blocks, each followed by its instructions.
 */
import * as z from "zod/mini";

export const protocolVersion = 1;

const runtimeTools = z.object({ clang: z.string(), sources: z.string(), cache: z.optional(z.string()) });

/** `Heat` in `host.ts` describes it. */
const heat = z.object({
  home: z.string(),
  shape: z.string(),
  settings: z.string(),
  coldness: z.nullable(z.enum(["attribute", "profile", "counts", "settled"])),
  counts: z.array(z.object({ header: z.number(), trips: z.number(), isCold: z.boolean() })),
});

export const request = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("start"),
    version: z.number(),
    options: z.array(z.string()),
    runtime: z.optional(runtimeTools),
  }),
  z.object({ kind: z.literal("plan"), pipeline: z.string() }),
  z.object({ kind: z.literal("module-start"), module: z.number(), name: z.string() }),
  z.object({ kind: z.literal("module-end"), module: z.number() }),
  z.object({
    kind: z.literal("run"),
    module: z.number(),
    pipeline: z.string(),
    /** A module that defines just the function, without debug information. */
    text: z.string(),
    /** False if the bridge would have passed over the function, and asks only for the sake of remarks. */
    promising: z.boolean(),
    heat: z.optional(heat),
    /** No later pass will ask about this function, so its analyses can go. */
    isLast: z.boolean(),
    annotations: z.array(z.string()),
    /** What follows our pass, unless it is the known rest of a pipeline: `-flto`'s link, or unknown passes. */
    sequel: z.nullable(z.enum(["link", "unknown"])),
    /** Null if LLVM has no machine for the target. */
    fusion: z.nullable(z.object({ types: z.array(z.string()), ignoresFlags: z.boolean() })),
    vectorBits: z.number(),
    vectorRegisters: z.number(),
  }),
]);

export type Request = z.infer<typeof request>;
export type RunRequest = Extract<Request, { kind: "run" }>;

export type Question =
  /** Answered by a `description`. A loop header stands for its loop. */
  | { readonly kind: "describe"; readonly value: number }
  /** Answered by a `demangled`. */
  | { readonly kind: "demangle"; readonly symbol: string }
  /** Answered by a `plainBuild`. */
  | { readonly kind: "plain-build" }
  /** Answered by a `verdict`. The last edits that had no problem are carried out after `Done`. */
  | { readonly kind: "rehearse"; readonly edits: readonly WireEdit[] };

const location = z.object({ file: z.string(), line: z.number(), column: z.number() });

export const description = z.object({
  location: z.optional(location),
  /** The compiler's folder, and the function that the instruction was written in if that is another. */
  folder: z.optional(z.string()),
  inlinedFrom: z.optional(z.string()),
  /** Of an inlined instruction, innermost first. */
  callSites: z.optional(z.array(location)),
  variable: z.optional(z.string()),
  /** Of a load. */
  member: z.optional(z.string()),
});

export const demangled = z.object({ name: z.string() });

/** The function as LLVM would finish it without Hedron; absent if that is not known. Lists go by its values. */
export const plainBuild = z.object({
  build: z.optional(
    z.object({
      text: z.string(),
      /** The number of a value of the unfinished function, or -1. */
      origins: z.array(z.number()),
      selected: z.array(z.array(z.string())),
      /** The numbers of the vectors whose lanes have different origins. */
      bundles: z.array(z.number()),
    }),
  ),
});

/** What LLVM's parser or verifier objects to; empty if nothing. */
export const verdict = z.object({ problem: z.string() });

export interface Done {
  readonly kind: "done";
  readonly messages: readonly Message[];
  /** For `plan`. */
  readonly steps?: readonly Step[];
  /** For `run`. */
  readonly remarks?: readonly WireRemark[];
  /** For `run`: LLVM's function passes for the added code. */
  readonly cleanUp?: string;
}

/** An error fails the compile. */
export interface Message {
  readonly channel: "stdout" | "stderr" | "error";
  readonly text: string;
}

export interface Step {
  readonly runner: "hedron" | "llvm";
  readonly pipeline: string;
}

export interface WireRemark {
  readonly kind: "passed" | "missed" | "analysis";
  readonly name: string;
  readonly text: string;
  readonly value: number;
}

export interface WireDefinitions {
  readonly module: string;
  /** For each defined function, by name: the origin of each of its instructions. */
  readonly origins: Readonly<Record<string, readonly (number | null)[]>>;
}

/** A local value, the text of a constant with its type, or a global. */
export type WireArgument = number | string | { readonly global: string };

export type WireEdit =
  | (WireDefinitions &
      ({ readonly startBefore: number } | { readonly startFrom: number; readonly startTo: number }) &
      ({ readonly endBefore: number } | { readonly endTo: number }) & {
        readonly kind: "replace-region";
        readonly blocks: readonly number[];
        readonly entry: string;
        readonly epilogue?: string;
        readonly arguments: readonly WireArgument[];
        readonly liveOuts: readonly number[];
        readonly libraries?: readonly string[];
        readonly addsCalls: boolean;
        readonly fusedProducts: readonly number[];
        readonly roundedProducts: readonly number[];
      })
  | {
      readonly kind: "set-loop-metadata";
      readonly header: number;
      /** A module whose named node `!properties` lists the new properties. */
      readonly module: string;
      readonly remove: readonly string[];
      readonly parallelAccesses?: readonly number[];
    }
  | (WireDefinitions & {
      readonly kind: "probe-loop";
      readonly header: number;
      readonly arguments: readonly WireArgument[];
      readonly libraries: readonly string[];
    })
  | { readonly kind: "split-block"; readonly before: number; readonly name: string }
  | (WireDefinitions & { readonly kind: "add-definitions" });
