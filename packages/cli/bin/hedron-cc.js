#!/usr/bin/env node
// `hedron cc` as one word, for tools that take only a path.
process.argv.splice(2, 0, "cc");
await import("./hedron.js");
