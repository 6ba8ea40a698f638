import { readSync, writeSync } from "node:fs";

/** Lines of JSON, exchanged in strict turns. It blocks, so that a pass can ask a question in mid-flight. */
export interface Channel {
  receive(): unknown;
  send(message: object): void;
}

const newline = 10;

/** The process ends when the compiler closes its end. */
export function socketChannel(descriptor: number): Channel {
  const buffer = Buffer.allocUnsafe(1 << 16);
  return {
    receive() {
      const chunks: Buffer[] = [];
      while (chunks.at(-1)?.at(-1) !== newline) {
        const length = orExit(() => readSync(descriptor, buffer));
        chunks.push(Buffer.from(buffer.subarray(0, length)));
      }
      return JSON.parse(Buffer.concat(chunks).toString());
    },
    send(message) {
      const line = Buffer.from(`${JSON.stringify(message)}\n`);
      for (let sent = 0; sent < line.length; ) sent += orExit(() => writeSync(descriptor, line, sent));
    },
  };
}

function orExit(transfer: () => number): number {
  for (;;) {
    try {
      return transfer() || process.exit(0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EINTR") process.exit(0);
    }
  }
}
