/** Each call gives the values that the map has gained since the last, in time that does not grow with the others. */
export function additionsTo<Value>(map: ReadonlyMap<string, Value>): () => Value[] {
  // An iterator also sees later entries, as long as it is never run to its end.
  const values = map.values();
  let seen = 0;
  return () => {
    const added = Array.from({ length: map.size - seen }, () => values.next().value);
    seen += added.length;
    return added.filter((value) => value !== undefined);
  };
}
