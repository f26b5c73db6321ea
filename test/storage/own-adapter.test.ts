import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { storageFrom } from "../../src/adapters/presets/effect.js";
import { createHost as createMemoryHost } from "../../src/adapters/presets/memory.js";
import { inline, refusal, startHost } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { waitingStore } from "./waiting-store.js";

const NOTES = { namespace: "notes", maxEntries: 3 };

const start = async (options, create: any = startHost) => {
  let state: any;
  const plugin = inline("p", (api) => {
    state = api.runtime.state;
  });
  const host = await create({ plugins: [plugin], log: () => {}, ...options });
  onTestFinished(() => host.close());
  return { host, state };
};

it("a host keeps its turns and plugins' state in an adapter that waits, where the next host finds them", async () => {
  const storage = waitingStore();
  const { config } = await scriptedModel(["Hello."]);
  const first = await start({ storage, config });
  await first.host.chat.send("Hi");
  await first.state.openKeyedStore(NOTES).register("a", 1);
  expect(() => first.state.openSyncKeyedStore(NOTES).lookup("a")).toThrow(
    expect.objectContaining({ code: "storage_not_synchronous" }),
  );
  await first.host.close();
  expect(existsSync(join(first.host.stateDir, "chela.sqlite"))).toBe(false);

  const next = await start({ storage }, createMemoryHost);
  expect((await next.host.chat.history()).map(({ role }) => role)).toEqual(["user", "assistant"]);
  expect(await next.state.openKeyedStore(NOTES).lookup("a")).toBe(1);
});

it("a store that cannot be opened stops the start, and says why", async () => {
  const storage = storageFrom(() => Promise.reject(new Error("no such database\nand more")));
  expect(await refusal(startHost({ storage }))).toMatchObject({
    code: "storage_failed",
    message: "The store cannot be used (no such database).",
  });
});

it("a commit whose answer is none of the three is a failure, and a backend is closed once", async () => {
  let closings = 0;
  const backend: any = { get: async () => {}, list: async () => [], count: async () => 0, commit: async () => true };
  const { host, state } = await start({ storage: storageFrom(() => ({ ...backend, close: async () => closings++ })) });
  expect((await refusal(state.openKeyedStore(NOTES).register("a", 1))).cause.message).toContain('neither "done"');
  await host.close();
  expect(closings).toBe(1);
});

it("a backend that was not made into a layer is refused", async () =>
  expect((await refusal(startHost({ storage: { get() {} } }))).message).toContain("storageFrom"));
