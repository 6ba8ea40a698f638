/** The package, installed in an empty folder. Both kinds of install use that one folder, and so share one bridge. */
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseTrace } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "./support/commands.ts";

const checkout = fileURLToPath(new URL("..", import.meta.url));
const example = (name) => join(checkout, "examples", name);
const importingFrom = (entry, name) =>
  readFileSync(example(name), "utf8").replace(/"@hedron\/[\w-]+"/g, `"hedron-loop-optimizer/${entry}"`);

const files = {
  "package.json": '{ "type": "module" }',
  "orders.ts": importingFrom("polyhedra", "legal-orders.ts"),
  "pass.ts": importingFrom("pass", "interchange-pass.ts"),
  "mistakes.ts": `import { Relation } from "hedron-loop-optimizer/polyhedra";
    import { originalOrder } from "hedron-loop-optimizer/pass";
    // @ts-expect-error
    Relation.parse(1);
    // @ts-expect-error
    originalOrder(1);`,
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "module": "nodenext", "target": "es2023", "types": [] } }',
};

test("a tarball and a git URL each give the command and the typed library", () =>
  inFolder({}, async ({ folder, run }) => {
    const shell = async (command) => {
      const result = await run("sh", ["-c", command], { env: { HEDRON_CACHE: join(folder, "cache") } });
      expect(result.status, `${command}\n${result.stdout}${result.stderr}`).toBe(0);
      return result;
    };
    const filter = (path) => !["node_modules", ".git", "dist"].includes(basename(path));
    cpSync(checkout, join(folder, "source"), { recursive: true, filter });
    await shell("cd source && git init -q && git add -A && git -c user.name=test -c user.email= commit -qm test");
    const tarball = (await shell(`cd "${checkout}" && npm pack --silent --pack-destination "${folder}"`)).stdout.trim();

    for (const origin of [join(folder, tarball), `git+file://${folder}/source`]) {
      rmSync(join(folder, "user"), { recursive: true, force: true });
      mkdirSync(join(folder, "user"));
      for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, "user", name), text);
      const asUser = (command) => shell(`cd user && PATH="$PWD/node_modules/.bin:$PATH" && ${command}`);
      await asUser(`npm install --prefer-offline --no-audit --no-fund "${origin}"`);

      const product = `"${example("matrix-product.c")}"`;
      const { stderr } = await asUser(`hedron cc -O3 -hedron-trace ${product} && ./a.out`);
      expect(parseTrace(stderr)).toContainEqual(expect.objectContaining({ line: 6, new: 1, fallback: 0 }));
      await asUser('test -f "$(hedron cmake-dir)/HedronConfig.cmake" && hedron bench --help');

      const compiled = await asUser(`"${checkout}/node_modules/.bin/tsc" && node orders.js`);
      expect(compiled.stdout).toContain("[j, i] is illegal");
      const own = "-hedron-load=pass.ts -hedron-passes=interchange,polly-codegen";
      const { stderr: remarks } = await asUser(`hedron-cc -O3 -c -Rpass=polly ${own} ${product}`);
      expect(remarks).toContain("swapped the outer loops");
    }
  }));
