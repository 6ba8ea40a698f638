#!/bin/sh
// 2>/dev/null || hedron_bin=$(LC_ALL=C exec readlink -f -- "$0" 2>/dev/null) && . "${hedron_bin%/*}/../launcher/shortcut.sh" && hedron_take_shortcut cc "$@" || :
// 2>/dev/null || exec node -- "$0" "$@"
// To the shell, the two lines above are commands. They spare most compiles the start of Node.
// `hedron cc` as one word, for tools that take only a path.
process.argv.splice(2, 0, "cc");
await import("./hedron.js");
