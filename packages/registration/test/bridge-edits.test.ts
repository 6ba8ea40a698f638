import { expect, test } from "vitest";
import { Folder, fixture, succeeded } from "./hosts.ts";

const files = {
  "sums.ll": `
@table = global [8 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8]
define i64 @sums(i64 %n) nofree nosync sanitize_address memory(read) "target-cpu"="generic" "min-legal-vector-width"="0" {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %first, label %between
first:
  %i = phi i64 [ 0, %entry ], [ %i.next, %first ]
  %s = phi i64 [ 0, %entry ], [ %s.next, %first ]
  %s.next = add i64 %s, %i
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %first, label %between
between:
  %sum = phi i64 [ 0, %entry ], [ %s.next, %first ]
  br label %second
second:
  %j = phi i64 [ 0, %between ], [ %j.next, %second ]
  %total = phi i64 [ %sum, %between ], [ %total.next, %second ]
  %address = getelementptr i64, ptr @table, i64 %j
  %cell = load i64, ptr %address
  %total.next = add i64 %total, %cell
  %j.next = add i64 %j, 1
  %again = icmp slt i64 %j.next, 8
  br i1 %again, label %second, label %exit, !llvm.loop !0
exit:
  ret i64 %total.next
}
define i64 @caller() memory(read) {
  %result = call i64 @sums(i64 3)
  ret i64 %result
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!"llvm.loop.unroll.count", i32 2}`,
  "main.c": `#include <stdio.h>
long sums(long);
int main(void) { long none = sums(0), few = sums(4), many = sums(20); printf("%ld %ld %ld\\n", none, few, many); }`,
};

const options = [`-hedron-load=${fixture("plugins/hand-made-edits.ts")}`];

function attributesOf(ir: string, name: string): string {
  const group = new RegExp(`define .*@${name}\\(.* #(\\d+)`).exec(ir)?.[1];
  return new RegExp(`attributes #${group} = (.*)`).exec(ir)?.[1] ?? "";
}

test("two replacements compose: a live-out feeds the next kernel, and a refusal takes the fallback", () => {
  const folder = new Folder(files);
  succeeded(folder.opt("hedron-test-replace", ["sums.ll", "-o", "out.ll"], { options }));
  expect(folder.execute("out.ll", "main.c").stdout).toBe("1 7 1191\ncalls=3\n");
});

test("entries are inlined, outlined functions inherit attributes, and false promises go", () => {
  const { stdout } = succeeded(new Folder(files).opt("hedron-test-replace", ["sums.ll"], { options }));
  expect(stdout).not.toContain("@kernel");
  expect(attributesOf(stdout, "outlined")).toMatch(
    /sanitize_address.*"min-legal-vector-width"="512".*"target-cpu"="generic"/,
  );
  expect(attributesOf(stdout, "sums")).toContain("sanitize_address");
  expect(attributesOf(stdout, "sums") + attributesOf(stdout, "caller")).not.toMatch(/memory|nofree|nosync/);
  expect(stdout.match(/br i1 %(more|again),.*!llvm.loop/g)).toHaveLength(2);
  expect(stdout).toContain('!"hedron.optimized"');
});

test("loop properties are replaced by name, accesses are grouped, and a block is split", () => {
  const { stdout } = succeeded(new Folder(files).opt("hedron-test-metadata", ["sums.ll"], { options }));
  expect(stdout).toContain('!{!"llvm.loop.unroll.count", i32 4}');
  expect(stdout).not.toContain("i32 2}");
  expect(stdout).toContain("llvm.loop.mustprogress");
  const group = /load i64, ptr %address.*!llvm.access.group (!\d+)/.exec(stdout)?.[1];
  expect(stdout).toContain(`!{!"llvm.loop.parallel_accesses", ${group}}`);
  expect(stdout).toMatch(/^split:/m);
});

test.each([
  ["hedron-test-bad-call", "Incorrect number of arguments"],
  ["hedron-test-bad-kernel", "doesn't match function result type"],
])("%s leaves the function as it was, with one warning and a reproducer", (pass, cause) => {
  const folder = new Folder(files);
  const { stdout, stderr } = succeeded(
    folder.opt(pass, ["sums.ll"], { options: [...options, "-hedron-strict=false"] }),
  );
  expect(stdout).toBe(folder.opt("verify", ["sums.ll"]).stdout);
  expect(stderr.trim().split("\n")).toEqual([expect.stringMatching(`^hedron: warning: .*${cause}`)]);
  const reproducer = /a reproducer is in (\S+)/.exec(stderr)?.[1] ?? "";
  expect(succeeded(folder.opt("verify", [reproducer])).stdout).toContain("define i64 @sums");
});
