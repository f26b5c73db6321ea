import assert from "node:assert/strict";
import { createTestHost } from "chela/testing";

export const folder = new URL(".", import.meta.url);

/** What each runner does with the plugin. `n` chooses a branch that only this call takes. */
export const exercise = async (plugin, n) => {
  const host = await createTestHost(plugin, { log: (record) => console.log(JSON.stringify(record)) });
  const { details } = await host.tools.invoke("where", { n: 1 });
  assert.deepEqual(details, { dir: host.stateDir, word: "positive", later: "b", lines: "one\ntwo\\t" });
  await host.restart();
  await host.tools.invoke("where", { n });
  await assert.rejects(host.tools.invoke("boom", {}), { code: "tool_failed" });
  await host.close();
};
