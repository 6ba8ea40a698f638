/** The page of `hedron explain --html`, as Chromium lays it out. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { testProgram } from "../support/paths.ts";

const comment = "/* </pre><script>document.title = 1</script><img src=x> &amp; */";
const source = `void sweep(int n, double (*cells)[1000]) {
  for (int i = 1; i < n; i++) ${comment}
    for (int j = 1; j <= i; j++) cells[i][j] = cells[i - 1][j] / cells[i][j - 1];
}
`;
const offline = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

async function launch({ run }) {
  const executablePath = (await run("sh", ["-c", "command -v chromium"])).stdout.trim();
  return chromium.launch({ executablePath, args: offline, timeout: 0 });
}

test("source and new loops stand side by side, with the picture, and the source stays text", () =>
  inFolder({ "sweep.c": source }, async ({ hedron, run, folder }) => {
    const tiled = ["-polly-process-unprofitable", "-polly-register-tiling=false", "-polly-tile-sizes=4,4"];
    const { stdout } = await hedron(["explain", "--json", "--html", "page.html", ...tiled, "sweep.c"]);
    const { loops, picture } = JSON.parse(stdout).nests[0].transformation;
    const browser = await launch({ run });
    try {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
      page.setDefaultTimeout(0);
      const requests = [];
      page.on("request", (request) => requests.push(request.url()));
      const address = pathToFileURL(join(folder, "page.html")).href;
      await page.goto(address);
      expect(requests).toEqual([address]);
      expect(await page.title()).toBe("What Hedron did");

      const [before, after] = await page.locator("pre").all();
      expect(await before.textContent()).toContain(comment);
      expect((await after.textContent()).trim()).toBe(loops.trim());
      const [left, right] = [await before.boundingBox(), await after.boundingBox()];
      expect(right.y).toBe(left.y);
      expect(right.x).toBeGreaterThan(left.x + left.width);

      const drawn = await page.getByRole("img", { name: "Iteration space" }).evaluate((svg) => {
        const frame = svg.getBoundingClientRect();
        const isInFrame = ({ right, bottom }) => right <= frame.right && bottom <= frame.bottom;
        const shown = (selector) =>
          [...svg.querySelectorAll(selector)].filter((each) => isInFrame(each.getBoundingClientRect()));
        const shades = new Set(shown("rect").map((each) => each.getAttribute("fill")));
        return { points: shown("circle").length, arrows: shown("g path").length, shades: shades.size };
      });
      expect(drawn).toEqual({ points: picture.points.length, arrows: picture.arrows.length, shades: 4 });

      await page.setViewportSize({ width: 420, height: 800 });
      expect((await after.boundingBox()).x).toBe((await before.boundingBox()).x);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(420);
    } finally {
      await browser.close();
    }
  }));

test("given a profile, the nests stand in its order, under a chart of their shares", () => {
  const places = [
    [7, 0.2],
    [16, 0.6],
  ].map(([line, share]) => ({ file: "mixed.c", lines: [line], function: "f", share, calls: 1 }));
  const tuning = { version: 2, nests: [], profiles: [{ run: "mixed", seconds: 1, places, functions: [] }] };
  const files = {
    "mixed.c": readFileSync(testProgram("profile/mixed.c"), "utf8"),
    "tuning.json": JSON.stringify(tuning),
  };
  return inFolder(files, async (shell) => {
    const { stdout } = await shell.hedron(["explain", "-hedron-tuning=tuning.json", "mixed.c"]);
    expect(stdout.match(/^mixed.c:.*?\)/gm).slice(0, 2)).toEqual([
      "mixed.c:16 (60.0% of the time)",
      "mixed.c:7 (20.0% of the time)",
    ]);
    await shell.hedron(["explain", "-hedron-tuning=tuning.json", "--html", "page.html", "mixed.c"]);
    const browser = await launch(shell);
    try {
      const page = await browser.newPage();
      await page.goto(pathToFileURL(join(shell.folder, "page.html")).href);
      const [long, short, ...others] = await Promise.all(
        (await page.locator(".bar").all()).map((bar) => bar.boundingBox()),
      );
      expect(others).toEqual([]);
      expect(long.width / short.width).toBeCloseTo(3, 1);
      await page.getByRole("link", { name: "mixed.c:7" }).click();
      expect(await page.locator(":target h2").textContent()).toBe("mixed.c:7 (20.0% of the time)");
    } finally {
      await browser.close();
    }
  });
});
