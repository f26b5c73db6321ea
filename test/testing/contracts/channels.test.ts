import { expect, it } from "vitest";
import { fakeChannel } from "../../../src/adapters/testing/public.js";
import { chunkText } from "../../../src/domain/messaging/chunks.js";
import { channelPlugin, untilAborted } from "../../channels/support.js";
import { brief, findings } from "./support.js";

const sendText = async () => ({ messageId: "1" });
const run = (members, options = {}) => findings(channelPlugin("a", members), "channels", options);
const switching = (key: string) => ({
  config: {
    setAccountEnabled: ({ cfg, enabled }) => ({
      ...cfg,
      channels: { a: { accounts: { default: { [key]: enabled }, other: { [key]: enabled } } } },
    }),
  },
});

it("passes a sound channel, and the fake one", async () => {
  const sound = {
    outbound: { sendText, chunker: chunkText },
    gateway: { startAccount: untilAborted },
    ...switching("enabled"),
  };
  expect(await run(sound)).toEqual([]);
  expect(await findings(fakeChannel().plugin, "channels")).toEqual([]);
});

it.each([
  ["must not throw", { config: { listAccountIds: (cfg) => Object.keys(cfg.channels.a.accounts) } }],
  ["different ids", { config: { listAccountIds: () => ["x", "x"] } }],
  ["must not change its config", { config: { resolveAccount: (cfg) => Object.assign(cfg, { seen: Math.random() }) } }],
  ["must be disabled", switching("active")],
  ["longer than the limit", { outbound: { sendText, chunker: (text) => text.split("\n") } }],
  ["all of the text", { outbound: { sendText, chunker: (text, limit) => [text.slice(0, limit)] } }],
  ["able to send text", { outbound: {} }],
  ["must stay pending", { gateway: { startAccount: async () => {} } }],
  ["A status must be given", { status: { buildAccountSnapshot: ({ probe }) => probe.bot } }],
])("finds the breach of: %s", async (words, members) => {
  const config = { channels: { a: { accounts: { default: {} } } } };
  expect(await run(members, { config })).toMatchObject([
    { level: "error", code: "contract_channel_broken", message: expect.stringContaining(words) },
  ]);
});

it("only warns of an account that is not set up, or whose service is not there", async () => {
  const startAccount = () => Promise.reject(new Error("connect ECONNREFUSED"));
  expect(brief(await run({ gateway: { startAccount } }))).toEqual(["warn contract_channel_broken"]);
  expect(brief(await run({ gateway: { startAccount }, config: { isConfigured: () => false } }))).toEqual([
    "warn contract_not_checked",
  ]);
});

it("leaves an account that keeps a timer to the suite of services", async () => {
  const startAccount = (context) => setInterval(() => {}, 1_000) && untilAborted(context);
  const found = await findings(channelPlugin("a", { gateway: { startAccount } }), "services", { runs: 1 });
  expect(brief(found)).toEqual(["error contract_handle_leaked"]);
});
