import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch, writeFiles } from "../../support/scratch.js";
import { root } from "../package/install.js";
import { run } from "../run.js";
import type { Example } from "./pages.js";

/** JavaScript has no cast with which to say what its own JSON holds. */
const INTO_JSON =
  /error TS(2339: Property '\w+' does not exist on|2365: Operator .* to) types? '(\{\}'|string \| number \| boolean \| JsonValue)/;

/** What the compiler says of the examples, JavaScript included, against the types of the package in `app`. */
export const typeFaults = async (examples: Example[], app: string) => {
  const dir = scratch();
  symlinkSync(join(app, "node_modules"), join(dir, "node_modules"));
  cpSync(join(import.meta.dirname, "surroundings.d.ts"), join(dir, "surroundings.d.ts"));
  const typed = (code: string) => code.replace(/(?<=export default \(api|register\(api)(?=\))/g, ": Api");
  writeFiles(dir, {
    ...Object.fromEntries(examples.map(({ at, code }) => [`${at.replace(/[/:]/g, "-")}.mts`, typed(code)])),
    "my-plugin.d.ts": "export default {} as any;",
    "tsconfig.json": {
      compilerOptions: {
        paths: {
          "openclaw/plugin-sdk/*": ["./node_modules/chela/dist/adapters/plugin-sdk/*.d.ts"],
          openai: [join(root, "node_modules/openai/index.d.mts")],
          vitest: [join(root, "node_modules/vitest/dist/index.d.ts")],
          "vitest/config": [join(root, "node_modules/vitest/dist/config.d.ts")],
        },
        module: "preserve",
        moduleDetection: "force",
        target: "es2023",
        lib: ["es2023", "esnext.disposable"],
        types: ["node"],
        strict: true,
        // Examples in JavaScript have no annotations.
        noImplicitAny: false,
        skipLibCheck: true,
      },
    },
  });
  const tsc = [process.execPath, join(root, "node_modules/typescript/bin/tsc"), "--noEmit"];
  const { stdout, stderr } = await run(tsc, { cwd: dir });
  return `${stdout}${stderr}`.split(/\n(?=\S|$)/).filter((fault) => fault && !INTO_JSON.test(fault));
};
