import assert from "node:assert/strict";

/** What each runner must resolve. `test` is that runner's. */
export const importTests = (test) => {
  test("every spelling gives Chela's SDK", async () => {
    const { definePluginEntry } = await import("chela/plugin-sdk/core");
    const spellings = [
      await import("openclaw/plugin-sdk/core"),
      await import("openclaw/plugin-sdk/core.js"),
      await import("@openclaw/plugin-sdk/core"),
      await import("moltbot/plugin-sdk/core"),
    ];
    for (const sdk of spellings) assert.equal(sdk.definePluginEntry, definePluginEntry);
    const { emptyPluginConfigSchema } = await import("chela/plugin-sdk");
    assert.equal(typeof emptyPluginConfigSchema, "function");
    assert.equal((await import("openclaw/plugin-sdk")).emptyPluginConfigSchema, emptyPluginConfigSchema);
    assert.equal((await import("clawdbot/plugin-sdk")).emptyPluginConfigSchema, emptyPluginConfigSchema);
  });

  test("a subpath that Chela lacks is named", () =>
    assert.rejects(import("./lacking.mjs"), {
      code: "sdk_symbol_missing",
      message: /lacks 'openclaw\/plugin-sdk\/nowhere'/,
    }));

  test("the author's own typebox comes first", async () => assert.equal((await import("./own/index.mjs")).own, true));
};
