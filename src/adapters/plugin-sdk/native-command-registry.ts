import { lowered } from "../../domain/data.js";

export * from "./lib/commands/arguments.js";
export { findCommandByNativeName, listNativeCommandSpecsForConfig } from "./lib/commands/catalog.js";

/** The first of each name is kept, in any case. */
export const mergeNativeCommandSpecs = <Spec extends { name: string }>(params: {
  primary: readonly Spec[];
  secondary: readonly Spec[];
  onCollision?: (normalizedName: string) => void;
}): Spec[] => {
  const byName = new Map<string, Spec>();
  for (const spec of [...params.primary, ...params.secondary]) {
    const name = lowered(spec.name);
    if (byName.has(name)) params.onCollision?.(name);
    else if (name) byName.set(name, spec);
  }
  return [...byName.values()];
};
