/** The traps, with every parallel loop sent to the device. */
import { readdirSync, readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { build } from "./support/builds.ts";
import { devices } from "./support/devices.ts";

const { options, environment } = devices.cuda;
/** A device gives up floating-point flags and safety in signal handlers. */
const isGivenUp = (name) => /fetestexcept|\bsigaction\(/.test(readFileSync(testProgram(`traps/${name}`), "utf8"));
const names = readdirSync(testProgram("traps")).filter((name) => !isGivenUp(name));
const used = [];

test.each(names)("%s", async (name) => {
  const { run } = await build(testProgram(`traps/${name}`), [...options, "-polly-process-unprofitable"]);
  used.push((await run(environment())).device.calls > 0);
});

afterAll(() => expect(used.filter(Boolean).length).toBeGreaterThanOrEqual(Math.floor(used.length / 2)));
