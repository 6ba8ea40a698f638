import { fileURLToPath } from "node:url";

export function inCheckout(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function testProgram(name: string): string {
  return inCheckout(`test/programs/${name}`);
}
