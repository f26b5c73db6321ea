import { writeFileSync } from "node:fs";
import { generatedFiles, root } from "./generated-files.js";

for (const [name, text] of Object.entries(await generatedFiles())) writeFileSync(new URL(name, root), text);
