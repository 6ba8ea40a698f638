#!/usr/bin/env node
// `hedron c++` as one word, for tools that take only a path.
process.argv.splice(2, 0, "c++");
await import("./hedron.js");
