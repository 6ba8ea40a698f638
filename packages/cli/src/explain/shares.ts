import type { Profile } from "@hedron/registration/profile";
import type { NestReport } from "@hedron/registration/report";

/** The nest's share of the time of all profiles. Either path may start in a folder further down than the other. */
export function shareOf(
  { file, line }: Pick<NestReport, "file" | "line">,
  profiles: readonly Profile[],
): number | undefined {
  if (profiles.length === 0) return undefined;
  const endsWith = (path: string, end: string): boolean => `/${path}`.endsWith(`/${end.replace(/^(\.\.\/|\/)+/, "")}`);
  const shares = profiles.flatMap(({ places }) =>
    places.filter((place) => place.lines.includes(line) && (endsWith(file, place.file) || endsWith(place.file, file))),
  );
  return shares.reduce((sum, { share }) => sum + share, 0) / profiles.length;
}
