import { resolveStateDir } from "openclaw/plugin-sdk/state-paths";
import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";
import { Type } from "typebox";
import { later } from "./src/awaited.ts";
import script from "./src/script.cjs";
import { fail, sign, unused } from "./src/words.ts";

export default defineToolPlugin({
  id: "notes",
  name: "Notes",
  description: "A plugin for the runners.",
  tools: (tool) => [
    tool({
      name: "where",
      description: "Finds its host.",
      parameters: Type.Object({ n: Type.Number() }),
      execute: ({ n }) => {
        return { dir: resolveStateDir(), ...sign(n), later: later(), lines: script.lines() }; // covered
      },
    }),
    tool({ name: "boom", description: "Throws.", parameters: Type.Object({}), execute: fail }),
    tool({
      name: "unused",
      description: "Is never called.",
      parameters: Type.Object({}),
      execute: () => {
        return unused(); // uncovered
      },
    }),
  ],
});
