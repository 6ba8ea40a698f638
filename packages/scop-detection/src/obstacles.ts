/** What no model can hold, in terms simple enough for a host to test before it asks for one. */
import { complexProductNames } from "./lowering/complex-products.ts";
import { bufferCallNames } from "./regions/buffers.ts";
import { libraryNames } from "./regions/library.ts";

export const obstacles = {
  volatileOrAtomicAccess: true,
  /** As in a search. */
  loopEndedByData: true,
  /** As in a plain histogram. It has a model, but no work that could be taken from it into lanes. */
  cheapScatter: true,
  /** A call that may read memory is one, unless its name matches this pattern, which POSIX can read too. */
  knownCalls: `^(${libraryNames}|${complexProductNames}|${bufferCallNames})$`,
} as const;
