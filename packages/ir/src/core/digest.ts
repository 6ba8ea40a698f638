/**
 * FNV-1a in 64 bits, as 16 hexadecimal digits. Loading `node:crypto` would add a twentieth to a compile.
 * The prime is 2⁴⁰ + 0x1b3. With the hash in four parts of 16 bits, no value is so large that V8 would allocate it.
 */
export function digest(text: string): string {
  const bytes = Buffer.from(text);
  let [a, b, c, d] = [0x2325, 0x8422, 0x9ce4, 0xcbf2];
  for (let i = 0, end = bytes.length; i < end; i++) {
    a ^= bytes[i];
    const first = a * 0x1b3;
    const second = b * 0x1b3 + (first >> 16);
    const third = c * 0x1b3 + (a << 8) + (second >> 16);
    d = (d * 0x1b3 + (b << 8) + (third >> 16)) & 0xffff;
    c = third & 0xffff;
    b = second & 0xffff;
    a = first & 0xffff;
  }
  return [d, c, b, a].map((part) => part.toString(16).padStart(4, "0")).join("");
}
