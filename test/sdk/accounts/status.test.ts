import { describe, expect, it } from "vitest";
import { describeWebhookAccountSnapshot } from "../../../src/adapters/plugin-sdk/account-helpers.js";
import {
  projectCredentialSnapshotFields,
  resolveConfiguredFromCredentialStatuses,
  resolveConfiguredFromRequiredCredentialStatuses,
} from "../../../src/adapters/plugin-sdk/channel-status.js";
import {
  createResolvedDirectoryEntriesLister,
  createRuntimeDirectoryLiveAdapter,
  listDirectoryUserEntriesFromAllowFromAndMapKeys,
} from "../../../src/adapters/plugin-sdk/directory-runtime.js";
import {
  buildWebhookChannelStatusSummary,
  collectStatusIssuesFromLastError,
  createComputedAccountStatusAdapter,
  createDependentCredentialStatusIssueCollector,
} from "../../../src/adapters/plugin-sdk/status-helpers.js";

describe("an account's status", () => {
  const snapshot = (account, runtime) =>
    createComputedAccountStatusAdapter({
      resolveAccountSnapshot: () => ({ accountId: "a", ...account }),
    }).buildAccountSnapshot?.({ cfg: {}, account, runtime });
  const up = { running: true, connected: true };

  it("joins what it reported with the channel's extras, and copies nothing unknown", () => {
    const status = snapshot({ configured: true, extra: { host: "h" } }, { ...up, token: "secret" });
    expect(status).toMatchObject({ ...up, accountId: "a", host: "h", lastError: null, lastInboundAt: null });
    expect(status).not.toHaveProperty("token");
  });

  it.each([
    ["disabled", { configured: true, enabled: false }, up],
    ["not configured", {}, up],
    ["not linked", { configured: true }, { ...up, linked: false }],
  ])("is stopped when it is %s", (stateReason, account, runtime) => {
    expect(snapshot(account, runtime)).toMatchObject({ running: false, stateReason });
    expect(snapshot(account, runtime)).not.toHaveProperty("connected");
  });

  it("shows where credentials come from, and never what they are", () => {
    const account = {
      accountId: "a",
      token: "secret",
      tokenSource: "env",
      tokenStatus: "configured_unavailable",
      appTokenStatus: "missing",
    };
    expect(describeWebhookAccountSnapshot({ account })).toEqual({ accountId: "a", enabled: true, mode: "webhook" });
    expect(projectCredentialSnapshotFields(account)).toEqual({
      tokenSource: "env",
      tokenStatus: "configured_unavailable",
      appTokenStatus: "missing",
    });
    expect([account, {}].map(resolveConfiguredFromCredentialStatuses)).toEqual([true, undefined]);
    expect(resolveConfiguredFromRequiredCredentialStatuses(account, ["tokenStatus", "appTokenStatus"])).toBe(false);
  });

  it("is summed up with nulls for what is unknown", () => {
    expect(buildWebhookChannelStatusSummary({})).toEqual({
      configured: false,
      mode: "webhook",
      running: false,
      lastStartAt: null,
      lastStopAt: null,
      lastError: null,
    });
  });

  it("gives an issue for a last error, and for each missing credential", () => {
    expect(
      collectStatusIssuesFromLastError("chat", [
        { accountId: "a", lastError: "refused" },
        { accountId: "b", lastError: " " },
      ]),
    ).toMatchObject([{ accountId: "a", kind: "runtime", message: expect.stringContaining("refused") }]);
    const collect = createDependentCredentialStatusIssueCollector({
      channel: "chat",
      dependencySourceKey: "source",
      missingPrimaryMessage: "token",
      missingDependentMessage: "secret",
    });
    const accounts = [
      { configured: false, source: "none" },
      { configured: false, source: "env" },
      { configured: true },
    ];
    expect(collect(accounts).map(({ message }) => message)).toEqual(["token", "secret"]);
  });
});

describe("a directory", () => {
  it("lists each id once, without the wildcard", () => {
    expect(
      listDirectoryUserEntriesFromAllowFromAndMapKeys({ allowFrom: ["*", " ann ", 7], map: { ann: {}, bob: {} } }).map(
        ({ id }) => id,
      ),
    ).toEqual(["ann", "7", "bob"]);
  });

  it("searches in any case, up to a limit", async () => {
    const list = createResolvedDirectoryEntriesLister({
      kind: "group",
      resolveAccount: () => ["#Ops", "#dev", "#devops"],
      resolveSources: (rooms) => [rooms],
      normalizeId: String,
    });
    expect(await list({ cfg: {}, query: "OPS", limit: 1 })).toEqual([{ kind: "group", id: "#Ops" }]);
  });

  it("fetches its runtime when it is asked, and says what that lacks", async () => {
    let fetched = 0;
    const adapter: any = createRuntimeDirectoryLiveAdapter({
      getRuntime: () => ++fetched,
      listPeersLive: () => async () => [],
      self: () => undefined,
    });
    expect([Object.keys(adapter), fetched]).toEqual([["self", "listPeersLive"], 0]);
    expect(await adapter.listPeersLive({})).toEqual([]);
    await expect(adapter.self({})).rejects.toMatchObject({ code: "directory_method_missing" });
  });
});
