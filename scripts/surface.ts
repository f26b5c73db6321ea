// Reports what the package exports at run time.
import { ENTRY_POINTS } from "./exports.js";
import { sdkSurface } from "./sdk-surface.js";

const own = Object.entries(ENTRY_POINTS).map(async ([subpath, path]) => ({
  specifier: subpath.replace(".", "chela"),
  status: "public",
  symbols: Object.keys(await import(`../src/adapters/${path}.js`)),
}));

const entries = [
  ...(await Promise.all(own)),
  ...(await sdkSurface()).map((subpath) => ({ ...subpath, specifier: `chela/${subpath.specifier}` })),
];

for (const { specifier, status, symbols } of entries) {
  console.log(`${specifier} (${status})\n  ${symbols.join(", ") || "types only"}`);
}
for (const status of ["public", "deprecated", "private"]) {
  const some = entries.filter((entry) => entry.status === status);
  console.log(`${status}: ${some.length} paths, ${some.flatMap(({ symbols }) => symbols).length} exports`);
}
