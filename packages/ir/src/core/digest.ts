/**
 * FNV-1a in 64 bits, as 16 hexadecimal digits. Loading `node:crypto` would add a twentieth to a compile.
 * The prime is 2⁴⁰ + 0x1b3, so each product fits in a double when the hash is kept as two halves.
 */
export function digest(text: string): string {
  const bytes = Buffer.from(text);
  let [high, low] = [0xcbf29ce4, 0x84222325];
  for (let i = 0; i < bytes.length; i++) {
    const mixed = (low ^ bytes[i]) >>> 0;
    const product = mixed * 0x1b3;
    high = (high * 0x1b3 + mixed * 2 ** 8 + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return [high, low].map((half) => half.toString(16).padStart(8, "0")).join("");
}
