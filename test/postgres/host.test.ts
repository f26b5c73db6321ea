import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { inline, startHost } from "../support/host.js";
import { newDatabase } from "./support.js";

/** A host, with a plugin's view of it. */
const hostOn = async (storage: unknown, options: any = {}) => {
  const apis: any[] = [];
  const plugins = [inline("keeper", (given) => void apis.push(given), {}, true)];
  const host = await startHost({ plugins, ...options, config: { storage, ...options.config } });
  const [api] = apis;
  const notes = api.runtime.state.openKeyedStore({ namespace: "notes", maxEntries: 100 });
  return { host, api, notes };
};

it("hosts with one storage.url share their state, however it is spelt, and make no file", async () => {
  const url = await newDatabase();
  const env = { DATABASE: url };
  const first = await hostOn({ url });
  await first.notes.register("a", 1);
  for (const spelt of ["${DATABASE}", { source: "env", id: "DATABASE" }]) {
    expect(await (await hostOn({ url: spelt }, { env })).notes.lookup("a")).toBe(1);
  }
  expect(existsSync(join(first.host.stateDir, "chela.sqlite"))).toBe(false);
  for (const storage of ["sqlite", "memory"]) {
    expect(await (await hostOn({ url }, { storage })).notes.lookup("a")).toBeUndefined();
  }
});
