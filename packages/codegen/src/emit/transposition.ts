/**
 * Transposes in registers. A block has one row for each lane, of `depth` consecutive cells, and one column for each
 * of `depth` iterations. Both numbers are powers of two, and depth ≤ lanes.
 */
import type { Value } from "@hedron/ir";
import { upTo } from "./lanes.ts";
import type { Writer } from "./writer.ts";

/** Rows r, r + depth, … are joined first, which a processor can do as it loads them. */
export function columnsOf(writer: Writer, rows: readonly Value[], depth: number): Value[] {
  const joined = upTo(depth).map((first) =>
    concatenated(
      writer,
      rows.filter((_, row) => row % depth === first),
      depth,
    ),
  );
  return transposeSquares(writer, joined, rows.length);
}

export function rowsOf(writer: Writer, columns: readonly Value[], lanes: number): Value[] {
  const depth = columns.length;
  const joined = transposeSquares(writer, columns, lanes);
  const row = (index: number): Value =>
    writer.shuffle(
      joined[index % depth],
      undefined,
      upTo(depth).map((cell) => index - (index % depth) + cell),
    );
  return depth === lanes ? joined : upTo(lanes).map(row);
}

function concatenated(writer: Writer, parts: readonly Value[], length: number): Value {
  if (parts.length === 1) return parts[0];
  const pairs = upTo(parts.length / 2).map((pair) =>
    writer.shuffle(parts[2 * pair], parts[2 * pair + 1], upTo(2 * length)),
  );
  return concatenated(writer, pairs, 2 * length);
}

/** Transposes each square of the vectors. A round exchanges one bit of the vector's number with that bit of the lane. */
function transposeSquares(writer: Writer, vectors: readonly Value[], lanes: number): Value[] {
  let current = [...vectors];
  for (let bit = 1; bit < vectors.length; bit *= 2) {
    const previous = current;
    current = previous.map((_, index) => {
      const picks = upTo(lanes).map((lane) => (lane & bit ? lanes : 0) + ((lane & ~bit) | (index & bit)));
      return writer.shuffle(previous[index & ~bit], previous[index | bit], picks);
    });
  }
  return current;
}
