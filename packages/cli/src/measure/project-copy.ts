/**
 * A copy of a project in which a build can do no harm: no link in it leads to a file that the user could change.
 * What links lead to outside the project is copied as well, each file once, and the links then lead to the copies.
 */
import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { bytesOf, textOf } from "../byte-text.ts";
import { causeOf, UserError } from "../user-error.ts";

/** CMake's files hold absolute paths, by which it would build and clean in the original. */
const leftOut = [".git", "node_modules", "CMakeCache.txt", "CMakeFiles"];

/** The outside file `/a/b` goes to `linkedFolder/a/b`. */
export function copyProject(project: string, destination: string, linkedFolder: string): void {
  const placeOf = (path: string): string =>
    isWithin(project, path) ? join(destination, relative(project, path)) : join(linkedFolder, path);
  const seen = new Set<string>();

  const copy = (path: string): void => {
    if (seen.has(path)) return;
    seen.add(path);
    const [from, to] = [bytesOf(path), bytesOf(placeOf(path))];
    const status = statusOf(path);
    if (status === undefined) return;
    fs.mkdirSync(bytesOf(dirname(placeOf(path))), { recursive: true });
    if (status.isSymbolicLink()) {
      // A circle of links stays one.
      const target = isInCircle(path) ? path : targetOf(path);
      fs.symlinkSync(bytesOf(relative(dirname(placeOf(path)), placeOf(target)) || "."), to);
      // A build may create the file that a link awaits.
      if (fs.existsSync(bytesOf(dirname(target)))) fs.mkdirSync(bytesOf(dirname(placeOf(target))), { recursive: true });
      copy(target);
    } else if (status.isDirectory()) {
      if (isWithin(path, textOf(fs.realpathSync.native(dirname(destination), "buffer"))))
        throw new Error(`it leads to ${path}, which holds the copy itself; set TMPDIR to a folder outside`);
      fs.mkdirSync(to, { recursive: true });
      const names = fs.readdirSync(from, "buffer").map(textOf);
      for (const name of names) if (!leftOut.includes(name)) copy(join(path, name));
      fs.utimesSync(to, status.atimeMs / 1000, status.mtimeMs / 1000);
    } else if (status.isFile() && (isWithin(project, path) || canChange(from, status))) {
      fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(to, status.atimeMs / 1000, status.mtimeMs / 1000);
    } else {
      // A device, a pipe, or a file that is safe from the build.
      fs.symlinkSync(from, to);
    }
  };

  try {
    copy(project);
  } catch (error) {
    const place = error instanceof Error && "path" in error ? `${error.path}: ` : "";
    throw new UserError(`cannot copy ${project} for a build: ${place}${causeOf(error)}`);
  }
}

function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

function canChange(file: Buffer, { uid }: fs.Stats): boolean {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return true;
  } catch {
    return uid === process.getuid?.();
  }
}

/** Where a link leads in the end, as a path through no link. Nothing need be there yet. */
function targetOf(link: string): string {
  const text = textOf(fs.readlinkSync(bytesOf(link), "buffer"));
  const step = (folder: string, name: string): string => {
    if (!statusOf(folder)?.isDirectory() && name === "..") return folder;
    const path = join(folder, name);
    return statusOf(path)?.isSymbolicLink() && !isInCircle(path) ? targetOf(path) : path;
  };
  return text.split("/").reduce(step, text.startsWith("/") ? "/" : dirname(link));
}

function statusOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(bytesOf(path));
  } catch {
    return undefined;
  }
}

function isInCircle(link: string): boolean {
  try {
    fs.statSync(bytesOf(link));
    return false;
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "ELOOP";
  }
}
