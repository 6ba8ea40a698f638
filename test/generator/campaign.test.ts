import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "@hedron/cli";
import { expect, test } from "vitest";
import { runCampaign } from "./campaign.ts";

const quiet = () => {};
const batchesOf = (keys, started, failing = "") =>
  [...keys].map((key) => ({
    key,
    async run() {
      started.push(key);
      return { size: 10, failures: key === failing ? 1 : 0, tallies: [] };
    },
  }));

test("a resumed run does only what is left, and counts all, failures included", () =>
  withScratchFolder(async (folder) => {
    const [started, resume] = [[], join(folder, "record")];
    await runCampaign(batchesOf("abcd", started, "b"), { jobs: 1, mostFailures: 1, resume }, quiet);
    expect(started).toEqual([..."ab"]);
    const total = await runCampaign(batchesOf("abcd", started), { jobs: 2, mostFailures: 5, resume }, quiet);
    expect(started).toEqual([..."abcd"]);
    expect(total).toMatchObject({ size: 40, failures: 1 });
  }));

test("a file that is no record is refused", () =>
  withScratchFolder(async (folder) => {
    const resume = join(folder, "notes");
    writeFileSync(resume, "notes\n");
    await expect(runCampaign([], { jobs: 1, mostFailures: 1, resume }, quiet)).rejects.toThrow("is not a record");
  }));
