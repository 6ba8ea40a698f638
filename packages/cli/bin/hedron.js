#!/bin/sh
// 2>/dev/null || hedron_bin=$(LC_ALL=C exec readlink -f -- "$0" 2>/dev/null) && . "${hedron_bin%/*}/../launcher/launch.sh" && hedron_launch "$@" || :
// 2>/dev/null || exec node -- "$0" "$@"
// To the shell, the two lines above are commands. They run the compiler commands, mostly without Node.
import { existsSync } from "node:fs";

const bundle = new URL("../dist/main.js", import.meta.url);
if (existsSync(bundle)) {
  await import(bundle.href);
} else {
  console.error("hedron: error: this checkout is not built yet; run `npm run build`");
  process.exitCode = 1;
}
