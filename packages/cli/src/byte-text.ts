/**
 * Arguments and file names are bytes, in any encoding. As in Python's `surrogateescape`, a byte that is not part of
 * UTF-8 stands in text as a lone surrogate from U+DC80 to U+DCFF, so that the way back loses nothing.
 */
import { isUtf8 } from "node:buffer";

export function textOf(bytes: Buffer): string {
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, "latin1");
    return isUtf8(part) ? part.toString() : Array.from(part, (byte) => String.fromCharCode(0xdc00 + byte)).join("");
  });
}

export function bytesOf(text: string): Buffer {
  const parts = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))));
}
