import { UserError } from "@hedron/cli";

/** The items whose name holds one of the parts; without parts, all. */
export function select<Item>(all: readonly Item[], nameOf: (item: Item) => string, parts: readonly string[]): Item[] {
  const unknown = parts.find((part) => !all.some((item) => nameOf(item).includes(part)));
  if (unknown !== undefined) throw new UserError(`no benchmark matches '${unknown}'; --list shows them`);
  return all.filter((item) => parts.length === 0 || parts.some((part) => nameOf(item).includes(part)));
}
