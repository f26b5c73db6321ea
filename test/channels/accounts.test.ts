import { expect, it, vi } from "vitest";
import { connect, gateway as serve } from "../protocol/support.js";
import { refusal } from "../support/host.js";
import { testHost } from "../support/kit.js";
import { scratch } from "../support/scratch.js";
import { channelPlugin, logged, MINUTE, SECOND, untilAborted } from "./support.js";

const accountsOf = async (host, id: string, query = {}) => (await host.channels.status(query)).channelAccounts[id];

const crashing = () => vi.fn(async () => Promise.reject(new Error("the line is down")));

it("starts each account that is enabled and configured, and says why the others are not running", async () => {
  const startAccount = vi.fn((context) => {
    context.setStatus({ connected: true });
    return untilAborted(context);
  });
  const accounts = { on: { key: "k" }, off: { key: "k", enabled: false }, bare: {} };
  const host = await testHost(
    channelPlugin("a", { gateway: { startAccount }, config: { isConfigured: async ({ key }) => Boolean(key) } }),
    { config: { channels: { a: { accounts } } } },
  );
  expect(startAccount.mock.calls).toMatchObject([[{ accountId: "on", account: { key: "k" } }]]);
  expect(startAccount.mock.calls[0][0].channelRuntime.text.chunkText).toBeTypeOf("function");
  expect(await accountsOf(host, "a")).toMatchObject([
    { accountId: "on", running: true, connected: true, lastStartAt: host.clock.now(), lastError: null },
    { accountId: "off", running: false, enabled: false, stateReason: "disabled" },
    { accountId: "bare", running: false, configured: false, stateReason: "not configured" },
  ]);
});

it("starts a crashed account again, ever more slowly, ten times, and touches no other", async () => {
  const [bad, good] = [crashing(), vi.fn(untilAborted)];
  const host = await testHost([
    channelPlugin("bad", { gateway: { startAccount: bad } }),
    channelPlugin("good", { gateway: { startAccount: good } }),
  ]);
  await host.clock.advance(5 * SECOND - 1);
  expect(await accountsOf(host, "bad")).toMatchObject([
    { running: false, restartPending: true, reconnectAttempts: 1, lastError: "the line is down" },
  ]);
  expect(bad).toHaveBeenCalledTimes(1);
  await host.clock.advance(501);
  expect(bad).toHaveBeenCalledTimes(2);
  await host.clock.advance(9 * SECOND);
  expect(bad).toHaveBeenCalledTimes(2);
  await host.clock.advance(120 * MINUTE);
  expect(bad).toHaveBeenCalledTimes(11);
  expect(await accountsOf(host, "bad")).toMatchObject([{ running: false, restartPending: false }]);
  expect(await host.diagnostics()).toMatchObject([{ code: "channel_stopped", pluginId: "bad", level: "error" }]);
  expect(good).toHaveBeenCalledTimes(1);
  expect(good.mock.calls[0][0].abortSignal.aborted).toBe(false);
});

it("does not start again after a disconnection that the channel calls final, until it is asked to", async () => {
  const startAccount = vi.fn(async ({ setStatus }) => setStatus({ terminalDisconnect: true }));
  const host = await testHost(channelPlugin("a", { gateway: { startAccount } }));
  await host.clock.advance(60 * MINUTE);
  expect(startAccount).toHaveBeenCalledTimes(1);
  startAccount.mockImplementation(untilAborted as any);
  expect(await host.call("channels.start", { channel: "a" })).toEqual({
    channel: "a",
    accountId: "default",
    started: true,
  });
  expect(await host.diagnostics()).toEqual([]);
});

it("lets a start that has returned go on serving until the next, and then silences it", async () => {
  const startAccount = vi.fn(async (_context) => {});
  const host = await testHost(channelPlugin("a", { gateway: { startAccount } }));
  await host.clock.advance(SECOND);
  const [[first]] = startAccount.mock.calls;
  expect(first.abortSignal.aborted).toBe(false);
  startAccount.mockImplementation(untilAborted as any);
  await host.clock.advance(5 * SECOND);
  expect(first.abortSignal.aborted).toBe(true);
  first.setStatus({ running: false, lastError: "stale" });
  expect(await accountsOf(host, "a")).toMatchObject([{ running: true, lastError: null }]);
});

it("stops by aborting and then calling stopAccount, and gives up on one that hangs", async () => {
  const steps: string[] = [];
  const gateway = {
    startAccount: ({ abortSignal }) =>
      new Promise(() => abortSignal.addEventListener("abort", () => steps.push("abort"))),
    stopAccount: () => steps.push("stop"),
  };
  const host = await testHost(channelPlugin("a", { gateway }));
  const stopping = host.call("channels.stop", { channel: "A" });
  await host.clock.advance(5 * SECOND);
  expect(await stopping).toMatchObject({ stopped: true });
  expect(steps).toEqual(["abort", "stop"]);
  expect(logged(host, "service_failed")).toHaveLength(1);
  await host.clock.advance(60 * MINUTE);
  expect(await accountsOf(host, "a")).toMatchObject([{ running: false, restartPending: false }]);
});

it("ends the old connection before the new one begins when its config changes, and ends all at close", async () => {
  const steps: string[] = [];
  const startAccount = async (context) => {
    steps.push(`up ${context.account.nick}`);
    await untilAborted(context);
    steps.push(`down ${context.account.nick}`);
  };
  const named = (nick) => ({ config: { channels: { a: { accounts: { default: { nick } } } } } });
  const host = await testHost(channelPlugin("a", { gateway: { startAccount } }), named("old"));
  await host.configure(named("new"));
  await host.close();
  expect(steps).toEqual(["up old", "down old", "up new", "down new"]);
});

it("runs an account on one of two gateways that share a file, and on the other once that has stopped", async () => {
  const stateDir = scratch();
  const open = async () => {
    const startAccount = vi.fn(untilAborted);
    const host = await serve({ stateDir, plugins: [channelPlugin("a", { gateway: { startAccount } })] });
    const { call } = await connect(host);
    const account = async () => (await call("channels.status", {})).payload.channelAccounts.a[0];
    return { ...host, startAccount, call, account };
  };
  const [first, second] = [await open(), await open()];
  await second.pass(10 * SECOND);
  expect(await second.account()).toMatchObject({ running: false, standby: true });
  expect(JSON.stringify((await second.call("channels.stop", { channel: "a" })).error)).toContain("channel_owner_away");
  expect(await first.account()).toMatchObject({ running: true });
  await first.close();
  await second.pass(5 * SECOND);
  await expect.poll(second.account).toMatchObject({ running: true });
  expect(second.startAccount).toHaveBeenCalledTimes(1);

  // A stop does not outlast the last gateway.
  await second.call("channels.stop", { channel: "a" });
  await second.close();
  expect(await (await open()).account()).toMatchObject({ running: true });
});

it("probes only when asked, and a probe or a channel that fails costs only its own entry", async () => {
  const probeAccount = vi.fn(async ({ timeoutMs }) => ({ ok: true, timeoutMs }));
  const host = await testHost([
    channelPlugin("well", {
      status: { probeAccount, buildChannelSummary: ({ snapshot }) => ({ of: snapshot.accountId }) },
    }),
    channelPlugin("mute", { status: { probeAccount: () => new Promise(() => {}) } }),
    channelPlugin("ill", { status: { buildAccountSnapshot: () => Promise.reject(new Error("no idea")) } }),
  ]);
  await host.channels.status();
  expect(probeAccount).not.toHaveBeenCalled();
  const asking = host.call("channels.status", { probe: true, timeoutMs: 2 * SECOND }, { scopes: ["operator.read"] });
  await host.clock.advance(3 * SECOND);
  expect(await asking).toMatchObject({
    channelOrder: ["well", "mute", "ill"],
    channelLabels: { well: "WELL" },
    channels: { well: { of: "default" } },
    channelAccounts: { well: [{ probe: { ok: true, timeoutMs: 2000 } }], mute: [{ probe: { ok: false } }] },
    statusIssues: [{ channel: "ill", message: expect.stringContaining("no idea") }],
  });
});

it("keeps an account's secret out of its status and the log", async () => {
  const botToken = "123456:a-secret-of-the-bot";
  const startAccount = async ({ account }) => Promise.reject(new Error(`401 for /bot${account.botToken}/poll`));
  const host = await testHost(
    channelPlugin("a", { gateway: { startAccount }, config: { describeAccount: (it) => it } }),
    {
      config: { channels: { a: { accounts: { default: { botToken } } } } },
    },
  );
  await host.clock.advance(SECOND);
  const told = JSON.stringify([await host.channels.status(), host.logs]);
  expect(told).toContain("401 for");
  expect(told).not.toContain(botToken);
});

it("names the channel or the account that is not there", async () => {
  const host = await testHost(channelPlugin("matrix", { meta: { aliases: ["mx"] } }));
  expect(await refusal(host.channels.status({ channel: "matirx" }))).toMatchObject({
    code: "channel_not_found",
    fix: 'Did you mean "matrix"?',
  });
  expect((await host.channels.status({ channel: "MX" })).channelOrder).toEqual(["matrix"]);
  await expect(host.call("channels.start", { channel: "matrix", accountId: "x" })).rejects.toThrow('no account "x"');
  await expect(host.call("channels.stop", { channel: "matrix" }, { scopes: ["operator.write"] })).rejects.toThrow(
    "scope",
  );
});
