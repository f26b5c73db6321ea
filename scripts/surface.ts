// Reports what the package exports at run time.
import { sdkSurface } from "./sdk-surface.js";

const entries = [
  { specifier: "chela", status: "public", symbols: Object.keys(await import("../src/adapters/presets/effect.js")) },
  {
    specifier: "chela/promise",
    status: "public",
    symbols: Object.keys(await import("../src/adapters/presets/promise.js")),
  },
  ...(await sdkSurface()).map((subpath) => ({ ...subpath, specifier: `chela/${subpath.specifier}` })),
];

for (const { specifier, status, symbols } of entries) {
  console.log(`${specifier} (${status})\n  ${symbols.join(", ") || "types only"}`);
}
for (const status of ["public", "deprecated", "private"]) {
  const some = entries.filter((entry) => entry.status === status);
  console.log(`${status}: ${some.length} paths, ${some.flatMap(({ symbols }) => symbols).length} exports`);
}
