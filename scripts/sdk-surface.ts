import { inventory, type SubpathStatus } from "../src/adapters/plugin-sdk/inventory.js";

export interface Subpath {
  readonly specifier: string;
  readonly status: SubpathStatus;
  /** What it exports at run time. Types are not counted. */
  readonly symbols: ReadonlyArray<string>;
}

/** Every subpath that is served, read from the modules themselves. */
export const sdkSurface = (): Promise<ReadonlyArray<Subpath>> =>
  Promise.all(
    Object.entries(inventory)
      .filter(([, status]) => status !== "test-only")
      .map(async ([name, status]) => ({
        specifier: name === "index" ? "plugin-sdk" : `plugin-sdk/${name}`,
        status,
        symbols: Object.keys(await import(`../src/adapters/plugin-sdk/${name}.ts`)).sort(),
      })),
  );
