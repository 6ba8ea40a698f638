/** Tuning and JSCoP files that a release wrote for the nests in `test/stored`, and the builds that they belong to. */
import { inCheckout } from "./paths.ts";

export interface StoredBuild {
  readonly language: "c" | "fortran";
  readonly cpu: string;
  readonly driver: "cc" | "fc";
  readonly source: string;
  readonly flags: readonly string[];
}

/** Each compiler's default flags, for a CPU with fused multiply-add and for one without. */
export const storedBuilds: readonly StoredBuild[] = ["haswell", "x86-64"].flatMap((cpu): StoredBuild[] => {
  const flags = ["-O3", "--target=x86_64-linux-gnu", `-march=${cpu}`];
  return [
    { language: "c", cpu, driver: "cc", source: "nests.c", flags },
    { language: "fortran", cpu, driver: "fc", source: "nests.F90", flags },
  ];
});

export function storedSource(name: string): string {
  return inCheckout(`test/stored/${name}`);
}

export function storedFolder(release: string, llvm: number | string, { language, cpu }: StoredBuild): string {
  return inCheckout(`test/stored/releases/${release}/llvm-${llvm}/${language}-${cpu}`);
}
