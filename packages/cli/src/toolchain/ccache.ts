/** The settings under which ccache does not see the fingerprint. */
import { spawnSync } from "node:child_process";
import { fingerprintHeader } from "../layout.ts";
import { UserError } from "../user-error.ts";

/** Says what it found, or throws a `UserError` that names the settings to change. */
export function checkCcache(): string {
  const { error, status, stdout, stderr } = spawnSync("ccache", ["--show-config"], { encoding: "utf8" });
  if (error) return "not installed";
  if (status !== 0) throw new UserError(`its settings cannot be read: ${stderr.trim()}`);
  const settings = new Map([...stdout.matchAll(/^\(.*?\) (\w+) = (.*)$/gm)].map(([, name, value]) => [name, value]));
  const harmful = harmfulSettings((name) => settings.get(name) ?? "");
  if (harmful.length === 0) return "it misses when Hedron, LLVM or the options change";
  throw new UserError(`it may return stale objects under ${harmful.join(" and under ")}`);
}

function harmfulSettings(setting: (name: string) => string): string[] {
  const hidesPlugin = (pattern: string): boolean =>
    pattern.endsWith("*") && "-fpass-plugin=".startsWith(pattern.slice(0, -1).replace(/=.*/, "="));
  const hidesHeader = (path: string): boolean =>
    path !== "" && `${fingerprintHeader}/`.startsWith(path.replace(/\/?$/, "/"));
  // These let ccache answer without the preprocessor, which it does only in its direct mode.
  const skippingPreprocessor = [
    setting("depend_mode") === "true" && "depend_mode",
    setting("sloppiness").includes("time_macros") && "the sloppiness time_macros",
    setting("ignore_headers_in_manifest").split(":").some(hidesHeader) && "ignore_headers_in_manifest",
  ].filter((name) => name !== false);
  return [
    ...(setting("direct_mode") === "true" && skippingPreprocessor.length > 0
      ? [`${skippingPreprocessor.join(" and ")} (remove that, or set direct_mode = false)`]
      : []),
    ...(setting("ignore_options").split(" ").some(hidesPlugin) ? ["ignore_options (let it see -fpass-plugin)"] : []),
  ];
}
