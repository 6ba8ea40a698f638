import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** Debug information gives a path from the part that it shares with the compiler's folder, `directory`. */
export function sourcePath(file: string, directory: string): string {
  const [path, parent] = [resolve(directory, file), resolve(directory, "..")];
  return existsSync(path) || parent === directory ? path : sourcePath(file, parent);
}
