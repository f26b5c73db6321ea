import { readFileSync } from "node:fs";
import { join } from "node:path";
import { user } from "../../support/cli.js";
import { writeFiles } from "../../support/scratch.js";

/** Source text for a tool plugin. A name that ends in `?` is an optional tool. */
export const toolEntry = (names = ["one"], { fields = "", answer = '"v1"' } = {}) =>
  `import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";
export default defineToolPlugin({ id: "p", name: "P", description: "d", ${fields}
  tools: (tool) => ${JSON.stringify(names)}.map((name) => tool({
    name: name.replace("?", ""), optional: name.endsWith("?"), description: "t", parameters: { type: "object" },
    execute: (_params, config) => ${answer},
  })),
});`;

export const noSettings = { type: "object", properties: {}, additionalProperties: false };

export const freshManifest = {
  id: "p",
  name: "P",
  description: "d",
  version: "1.2.3",
  activation: { onStartup: true },
  contracts: { tools: ["one"] },
  configSchema: noSettings,
};

export const packageWith = (openclaw: object) => ({ name: "p", version: "1.2.3", type: "module", openclaw });

/** A tool plugin in `p/`, with `files` over its own, and a user whose config is broken. `undefined` leaves a file out. */
export const author = (files: Record<string, unknown> = {}) => {
  const who = user();
  const root = join(who.home, "p");
  const save = (more: Record<string, unknown>) =>
    writeFiles(root, Object.fromEntries(Object.entries(more).filter(([, content]) => content !== undefined)));
  writeFiles(who.home, { ".chela/chela.json5": "{ broken" });
  save({
    "package.json": packageWith({ extensions: ["./src/index.ts"] }),
    "openclaw.plugin.json": freshManifest,
    "src/index.ts": toolEntry(),
    ...files,
  });
  const text = (name: string) => readFileSync(join(root, name), "utf8");
  return { ...who, root, save, text, data: (name: string) => JSON.parse(text(name)) };
};
