export type Lazy<Value> = Value | (() => Value);

/** A getter for a value, or for what a function makes on first use. If the function throws, the next use tries again. */
export const lazyValue = <Value extends object>(source: Lazy<Value>): (() => Value) => {
  let made: Value | undefined;
  return () => {
    made ??= typeof source === "function" ? source() : source;
    return made;
  };
};
