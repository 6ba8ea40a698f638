/** Writes the header through which the bridge gets the policy of its screening. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { screeningPolicy } from "../../registration/src/screening.ts";
import { writeAtomically } from "../src/files.ts";
import { bridgeSourceFolder } from "../src/layout.ts";

export function writeScreeningPolicy(): void {
  const text = [
    "// `npm run build` writes this from src/screening.ts.",
    "#pragma once",
    "",
    "namespace hedron::policy {",
    ...Object.entries(screeningPolicy).map(([name, value]) => `constexpr auto ${name} = ${JSON.stringify(value)};`),
    "} // namespace hedron::policy",
    "",
  ].join("\n");
  const path = join(bridgeSourceFolder, "screening-policy.h");
  if (readFileSync(path, "utf8") !== text) writeAtomically(path, text);
}
