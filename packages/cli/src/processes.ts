import { spawn } from "node:child_process";
import { causeOf, UserError } from "./user-error.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** How a child ended: by itself with a status, or by a signal. */
export interface Ending {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface Captured extends Ending {
  readonly stdout: Buffer;
  readonly stderr: string;
  /** Wall time. */
  readonly seconds: number;
  readonly timedOut: boolean;
}

export interface CaptureOptions {
  /** Added to this process's environment. */
  readonly env?: Environment;
  readonly cwd?: string;
  readonly input?: string | Uint8Array;
  readonly timeoutSeconds?: number;
  /** Ends the program and rejects with the signal's reason. Its descendants then end with it, also on a timeout. */
  readonly signal?: AbortSignal;
}

/** Runs a program to its end and collects what it prints. */
export function capture(program: string, args: readonly string[], options: CaptureOptions = {}): Promise<Captured> {
  const { env, cwd, input, timeoutSeconds, signal: stop } = options;
  return new Promise((resolve, reject) => {
    stop?.throwIfAborted();
    const start = performance.now();
    const leadsGroup = stop !== undefined;
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, detached: leadsGroup });
    let isKilled = false;
    const kill = (): void => {
      isKilled = true;
      if (leadsGroup) killGroup(child.pid);
      else child.kill("SIGKILL");
      // Descendants could hold the pipes open for long.
      for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
    };
    const timer = timeoutSeconds === undefined ? undefined : setTimeout(kill, timeoutSeconds * 1000);
    stop?.addEventListener("abort", kill);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // A child may end without reading its input; its status tells the rest.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", (error) => reject(cannotStart(program, error)));
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      stop?.removeEventListener("abort", kill);
      if (stop?.aborted) return reject(stop.reason);
      resolve({
        status,
        signal,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr).toString(),
        seconds: (performance.now() - start) / 1000,
        timedOut: isKilled,
      });
    });
  });
}

function killGroup(leader: number | undefined): void {
  try {
    if (leader !== undefined) process.kill(-leader, "SIGKILL");
  } catch {
    // All of its members have ended.
  }
}

/** Completes the sentence "the program …". */
export function describeEnding({ status, signal, timedOut, seconds }: Captured): string {
  if (timedOut) return `was stopped after ${seconds.toFixed(0)} s`;
  return signal === null ? `ended with status ${status}` : `was ended by ${signal}`;
}

const forwardedSignals: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/** Runs a program in this process's stead: on the same streams, and passing on the signals that arrive. */
export async function delegate(program: string, args: readonly string[], env: Environment): Promise<Ending> {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
  for (const signal of forwardedSignals) process.on(signal, forward);
  try {
    return await new Promise((resolve, reject) => {
      child.on("error", (error) => reject(cannotStart(program, error)));
      child.on("exit", (status, signal) => resolve({ status, signal }));
    });
  } finally {
    for (const signal of forwardedSignals) process.off(signal, forward);
  }
}

function cannotStart(program: string, error: Error): UserError {
  return new UserError(`cannot start ${program}: ${causeOf(error)}`);
}
