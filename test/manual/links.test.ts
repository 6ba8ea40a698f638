import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pages, textOf } from "../support/manual.ts";
import { inCheckout } from "../support/paths.ts";

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/^#+ |[^\w -]/g, "")
    .replaceAll(" ", "-");

test("the README lists every page", () => {
  expect(pages.filter((page) => !textOf("README.md").includes(`(${page})`))).toEqual(["README.md"]);
});

test.each(pages)("each link of %s leads to a file and a heading", (page) => {
  const prose = textOf(page).replace(/```.*?```|`.*?`/gs, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(inCheckout(target))) return true;
    return (
      anchor !== "" &&
      !textOf(target)
        .match(/^#+ .*/gm)
        .map(anchorOf)
        .includes(anchor)
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
