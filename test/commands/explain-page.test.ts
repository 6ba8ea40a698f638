/** The page of `hedron explain --html`, as Chromium lays it out. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";

const comment = "/* </pre><script>document.title = 1</script><img src=x> &amp; */";
const source = `void sweep(int n, double (*cells)[1000]) {
  for (int i = 1; i < n; i++) ${comment}
    for (int j = 1; j <= i; j++) cells[i][j] = cells[i - 1][j] / cells[i][j - 1];
}
`;
const offline = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

test("source and new loops stand side by side, with the picture, and the source stays text", () =>
  inFolder({ "sweep.c": source }, async ({ hedron, run, folder }) => {
    const tiled = ["-polly-process-unprofitable", "-polly-register-tiling=false", "-polly-tile-sizes=4,4"];
    const { stdout } = await hedron(["explain", "--json", "--html", "page.html", ...tiled, "sweep.c"]);
    const { loops, picture } = JSON.parse(stdout).nests[0].transformation;
    const executablePath = (await run("sh", ["-c", "command -v chromium"])).stdout.trim();
    const browser = await chromium.launch({ executablePath, args: offline, timeout: 0 });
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
