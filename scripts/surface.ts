// Writes the report of the public surface, to docs/ or to the file that is named. `npm run generate` writes it with the other pages.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { surfacePage } from "./pages/surface.js";

const file = process.argv[2] ?? fileURLToPath(new URL("../docs/surface.md", import.meta.url));
writeFileSync(file, surfacePage());
console.log(`The public surface is in ${file}.`);
