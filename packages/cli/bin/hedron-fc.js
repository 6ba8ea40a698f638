#!/bin/sh
// 2>/dev/null || hedron_bin=$(LC_ALL=C exec readlink -f -- "$0" 2>/dev/null) && . "${hedron_bin%/*}/../launcher/launch.sh" && hedron_launch fc "$@" || :
// 2>/dev/null || exec node -- "$0" "$@"
// To the shell, the two lines above are commands. They run the compiler commands, mostly without Node.
// `hedron fc` as one word, for tools that take only a path.
process.argv.splice(2, 0, "fc");
await import("./hedron.js");
