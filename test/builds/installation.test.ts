/** The package, installed in an empty folder. Installs into one place share one bridge. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { capture, parseTrace } from "@hedron/cli";
import { beforeAll, expect, test } from "vitest";
import { blocksOf } from "../support/manual.ts";
import { inCheckout } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const checkout = inCheckout(".");
const example = (name) => join(checkout, "examples", name);

const files = {
  "package.json": '{ "type": "module" }',
  "orders.ts": readFileSync(example("legal-orders.ts"), "utf8").replaceAll("@hedron/", "hedron-loop-optimizer/"),
  "swap.ts": blocksOf("docs/writing-a-pass.md", "ts")[0],
  "hello.c": "int main(void) {}",
  "mistakes.ts": `import { Relation } from "hedron-loop-optimizer/polyhedra";
    import { originalOrder } from "hedron-loop-optimizer/pass";
    // @ts-expect-error
    Relation.parse(1);
    // @ts-expect-error
    originalOrder(1);`,
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "module": "nodenext", "target": "es2023", "types": [] } }',
};

let scratch: string;
const origins = {};

async function shell(command) {
  const env = {
    HEDRON_LLVM: `${toolchain.version}`,
    HEDRON_OPTIONS: "-hedron-strict",
    HEDRON_CACHE: join(scratch, "cache"),
  };
  const { status, stdout, stderr } = await capture("sh", ["-c", command], { cwd: scratch, env });
  expect(status, `${command}\n${stdout}${stderr.slice(-4000)}`).toBe(0);
  return { stdout: stdout.toString(), stderr };
}

beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "hedron-"));
  const filter = (path) => !["node_modules", ".git", "dist"].includes(basename(path));
  cpSync(checkout, join(scratch, "source"), { recursive: true, filter });
  await shell("cd source && git init -q && git add -A && git -c user.name=test -c user.email= commit -qm test");
  const { stdout } = await shell(`cd "${checkout}" && npm pack --silent --pack-destination "${scratch}"`);
  origins["a tarball"] = join(scratch, stdout.trim());
  origins["a git URL"] = `git+file://${scratch}/source`;
  return () => rmSync(scratch, { recursive: true });
});

test.each([
  ["local", "a tarball"],
  ["local", "a git URL"],
  ["global", "a tarball"],
  ["global", "a git URL"],
])("a %s install from %s gives the command and the typed library", async (scope, origin) => {
  // A global install goes to PREFIX/lib/node_modules, and so to the same place as a local one in PREFIX/lib.
  const [prefix, folder] = [join(scratch, "prefix"), join(scratch, "prefix/lib")];
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const commands = scope === "global" ? join(prefix, "bin") : join(folder, "node_modules/.bin");
  const asUser = (command) => shell(`cd "${folder}" && PATH="${commands}:$PATH" && ${command}`);
  const where = scope === "global" ? `-g --prefix "${prefix}"` : "";
  await asUser(`npm install ${where} --prefer-offline --no-audit --no-fund "${origins[origin]}"`);
  expect((await asUser("command -v hedron")).stdout.trim()).toBe(join(commands, "hedron"));

  const product = `"${example("matrix-product.c")}"`;
  const { stderr } = await asUser(`hedron cc -O3 -hedron-trace ${product} && ./a.out`);
  expect(parseTrace(stderr)).toContainEqual(expect.objectContaining({ line: 6, new: 1, fallback: 0 }));
  await asUser('test -f "$(hedron cmake-dir)/HedronConfig.cmake" && hedron bench --rounds 2 hello.c');

  const mixed = `"${inCheckout("test/programs/profile/mixed.c")}"`;
  expect((await asUser(`hedron profile ${mixed}`)).stdout).toContain("in count, 150 calls");
  const profiled = await asUser(
    `hedron cc -O3 -march=native -hedron-tuning=hedron-tuning.json -Rpass-missed=polly -c ${mixed}`,
  );
  expect(profiled.stderr).toContain("cold in the profile");

  const compiled = await asUser(`"${checkout}/node_modules/.bin/tsc" && node orders.js`);
  expect(compiled.stdout).toContain("[j, i] is illegal");
  const own = "-hedron-load=swap.ts -hedron-passes=swap,polly-codegen";
  const { stderr: remarks } = await asUser(`hedron-cc -O3 -c -Rpass=polly ${own} ${product}`);
  expect(remarks).toContain("swapped the outer loops");
});
