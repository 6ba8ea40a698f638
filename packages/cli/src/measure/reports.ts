/** Reads what Hedron says about a program: its remarks at compile time, and `-hedron-trace` at exit. */

export interface Remark {
  readonly kind: "transformed" | "declined";
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** How often a transformed nest ran its new code, and how often the original loops. */
export interface TraceCount {
  readonly file: string;
  readonly line: number;
  readonly new: number;
  readonly fallback: number;
  /** Those of the new code's runs that were on a device, if any. */
  readonly onDevice?: number;
}

export const remarkFlags: readonly string[] = ["-Rpass=polly", "-Rpass-missed=polly"];

export function parseRemarks(stderr: string): Remark[] {
  const remark = /^(?:(.*?):(\d+):\d+: )?remark: (.*) \[-Rpass(-missed)?=polly.*\]$/gm;
  return [...stderr.matchAll(remark)].map(([, file = "", line = "0", message, missed]) => ({
    kind: missed ? "declined" : "transformed",
    file,
    line: Number(line),
    message,
  }));
}

export function withoutRemarks(stderr: string): string {
  return stderr.replace(/^.*remark: .*\n(?: .*\n)*/gm, "");
}

/** Nests that share their new loops have a line each, and then the details together. */
export function parseTrace(stderr: string): TraceCount[] {
  const nest = /^hedron: (.*):(\d+) new=(\d+) fallback=(\d+)(?=(?:\nhedron: \S.*)*((?:\nhedron: {3}.*)*))/gm;
  return [...stderr.matchAll(nest)].map(([, file, line, taken, fallback, details]) => {
    const onDevice = Number(taken) > 0 ? parseDeviceTrace(details).calls : 0;
    return {
      file,
      line: Number(line),
      new: Number(taken),
      fallback: Number(fallback),
      ...(onDevice > 0 && { onDevice }),
    };
  });
}

/** What `-hedron-trace` tells of devices, summed over the nests. */
export interface DeviceTrace {
  readonly name?: string;
  readonly calls: number;
  readonly bytesSent: number;
  readonly bytesFetched: number;
  readonly kernelSeconds: number;
  /** The calls that stayed on the CPU, by the reason. */
  readonly stayed: Readonly<Record<string, number>>;
}

export function parseDeviceTrace(stderr: string): DeviceTrace {
  const fates = [...stderr.matchAll(/^hedron: {3}(\d+) (.*)$/gm)].map(([, count, fate]) => ({
    count: Number(count),
    fate,
  }));
  const total = (wanted: string): number =>
    fates.reduce((sum, { count, fate }) => sum + (fate === wanted ? count : 0), 0);
  const prefix = "stayed on the CPU, since ";
  const stays = fates.filter(({ fate }) => fate.startsWith(prefix));
  return {
    name: /^hedron: {3}the device is (.*)$/m.exec(stderr)?.[1],
    calls: total("ran on the device"),
    bytesSent: total("bytes went to the device"),
    bytesFetched: total("bytes came back"),
    kernelSeconds: total("microseconds went to its kernels") / 1e6,
    stayed: Object.fromEntries(stays.map(({ fate }) => [fate.slice(prefix.length), total(fate)])),
  };
}
