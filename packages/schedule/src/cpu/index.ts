import type { Backend } from "../planner/backend.ts";
import { entryCycles } from "./cost/entry.ts";
import { estimate } from "./cost/estimate.ts";
import { withDetails } from "./lowering.ts";
import { strategies } from "./strategies/table.ts";
import { withTeamTiles } from "./team-tiles.ts";
import { withThreads } from "./threads.ts";

export const cpu: Backend = { strategies, estimate, entryCycles, withTeamTiles, withThreads, withDetails };
