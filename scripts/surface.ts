// Writes the report of the public surface alone. `npm run generate` writes it with the other pages.
import { writeFileSync } from "node:fs";
import { surfacePage } from "./pages/surface.js";

writeFileSync(new URL("../docs/surface.md", import.meta.url), surfacePage());
