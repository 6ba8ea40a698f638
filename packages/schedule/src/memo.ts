/** The search asks the same questions many times. These keep the answers. */

interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value under the key, which is computed and stored the first time. */
export function memo<Key, Value>(store: Store<Key, Value>, key: Key, compute: () => NoInfer<Value>): Value {
  const known = store.get(key);
  if (known !== undefined || store.has(key)) return known as Value;
  const value = compute();
  store.set(key, value);
  return value;
}

const numbers = new WeakMap<object, number>();
let count = 0;

/** A number that only this object has, for use in keys. */
export function identityOf(object: object): number {
  return numbers.get(object) ?? memo(numbers, object, () => count++);
}
