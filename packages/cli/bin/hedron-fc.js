#!/usr/bin/env node
// `hedron fc` as one word, for tools that take only a path.
process.argv.splice(2, 0, "fc");
await import("./hedron.js");
