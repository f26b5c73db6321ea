import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as Effect from "effect/Effect";
import type { ChannelsStatus, StatusQuery } from "../../../../domain/channels/status.js";
import type { ChannelAccountSnapshot } from "../../../../domain/contract/channels.js";
import { isText } from "../../../../domain/data.js";
import { problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import { messageOf, plainLine } from "../../../../domain/text.js";
import { Channels } from "../../../../services/channels/channels.js";
import { toolHost } from "../../../presets/cli.js";
import { withLine } from "../../chat/line.js";
import { CliError, misuse } from "../../command-line.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";
import type { SendFlags, StatusFlags } from "./channels.js";

const NONE = 'No channel is set up. Install a channel plugin, and run "chela channels add".';

/** What the config says, from a host that starts nothing. */
const statusHere = (invocation: Invocation, query: StatusQuery): Promise<ChannelsStatus> =>
  runOn(
    toolHost(invocation.options),
    Effect.gen(function* () {
      yield* blameLivePlugins(invocation);
      const { status } = yield* (yield* Channels).engine;
      return yield* Effect.mapError(status(query), (problem) => new CliError(problemOf(problem)));
    }),
  );

const accountsIn = ({ channelOrder, channelAccounts }: ChannelsStatus) =>
  channelOrder.flatMap((channel) => (channelAccounts[channel] ?? []).map((account) => ({ channel, account })));

const readiness = ({ enabled, configured }: ChannelAccountSnapshot): string =>
  enabled === false ? "disabled" : configured ? "ready" : "not configured";

export const list = async (invocation: Invocation, all: boolean): Promise<void> => {
  const { terminal } = invocation;
  const status = await statusHere(invocation, {});
  const shown = status.channelOrder
    .map((id) => ({ id, accounts: status.channelAccounts[id] ?? [] }))
    .map((one) => ({ ...one, isSetUp: one.accounts.some(({ configured }) => configured) }))
    .filter(({ isSetUp }) => all || isSetUp);
  if (terminal.wantsJson) {
    const entries = shown.map(({ id, accounts, isSetUp }) => [
      id,
      {
        accounts: isSetUp ? accounts.map(({ accountId }) => accountId) : [],
        label: status.channelLabels[id],
        installed: true,
        origin: isSetUp ? "configured" : "available",
      },
    ]);
    return terminal.json({ chat: Object.fromEntries(entries) });
  }
  const rows = shown.flatMap(({ id, accounts }) =>
    accounts.length === 0
      ? [[id, "", "not configured", ""]]
      : accounts.map((account) => [id, account.accountId, readiness(account), clip(String(account.name ?? ""), 60)]),
  );
  terminal.print(...(rows.length > 0 ? table([["CHANNEL", "ACCOUNT", "STATE", "NAME"], ...rows]) : [NONE]));
};

const stateOf = (account: ChannelAccountSnapshot): string => {
  if (account.running) return account.connected === false ? "connecting" : account.connected ? "connected" : "running";
  if (account.standby) return "on another gateway";
  if (account.restartPending) return `restarting (${account.reconnectAttempts})`;
  return readiness(account) === "ready" ? "stopped" : readiness(account);
};

const timeOf = (ms: unknown): string =>
  typeof ms === "number" ? (new Date(ms).toJSON() ?? "").replace(/\.\d+/, "") : "";

const probeOf = ({ probe }: ChannelAccountSnapshot): string =>
  probe === undefined ? "" : probe?.ok === false ? `probe failed: ${messageOf(probe.error ?? "")}` : "probe passed";

export const status = async (invocation: Invocation, { channel, probe, timeout, ...flags }: StatusFlags) => {
  const { terminal } = invocation;
  const query = { channel, probe, timeoutMs: timeout };
  let gatewayReachable = true;
  const found = await withLine(
    invocation,
    flags,
    {},
    (line) => line.call<ChannelsStatus>("channels.status", query),
    () => {
      gatewayReachable = false;
      return statusHere(invocation, query);
    },
  );
  if (terminal.wantsJson) return terminal.json({ ...found, gatewayReachable });
  const rows = accountsIn(found).map(({ channel: id, account }) => [
    id,
    account.accountId,
    stateOf(account),
    timeOf(account.lastInboundAt),
    timeOf(account.lastOutboundAt),
    clip(
      [account.replica && `on the replica ${account.replica}`, probeOf(account), account.lastError]
        .filter(isText)
        .join("; "),
      200,
    ),
  ]);
  terminal.print(
    ...(rows.length > 0 ? table([["CHANNEL", "ACCOUNT", "STATE", "LAST IN", "LAST OUT", "NOTE"], ...rows]) : [NONE]),
    ...found.statusIssues.map(({ channel: id, accountId, message, fix = "" }) =>
      plainLine(`${id}[${accountId}]: ${message} ${fix}`),
    ),
  );
};

/** The gateway has another working folder. */
const located = (media: string): string => {
  if (/^[a-z][\w+.-]+:/i.test(media)) return media;
  if (statSync(media, { throwIfNoEntry: false })?.isFile()) return resolve(media);
  throw misuse(`There is no file ${media}.`, "Correct --media.");
};

type Sent = { channel: string; to: string; messageId?: string; cancelled: boolean };

export const send = async (invocation: Invocation, flags: SendFlags): Promise<void> => {
  const { terminal } = invocation;
  const { channel, account: accountId, target: to, message, media = [], replyTo: replyToId, dryRun = false } = flags;
  if (!isText(message) && media.length === 0) throw misuse("There is nothing to send.", 'Give -m "text", or --media.');
  const { threadId, silent, forceDocument } = flags;
  const params = { channel, accountId, to, message, mediaUrls: media.map(located), replyToId, threadId, dryRun };
  const sent = await withLine(invocation, flags, {}, (line) =>
    line.call<Sent>("send", { ...params, silent, forceDocument, idempotencyKey: randomUUID() }),
  );
  if (sent.cancelled) process.exitCode = 1;
  if (terminal.wantsJson) return terminal.json({ action: "send", channel: sent.channel, dryRun, payload: sent });
  const place = plainLine(`${sent.to} on ${sent.channel}`);
  if (dryRun) terminal.print(`It would go to ${place}.`);
  else if (sent.cancelled) terminal.print(`Not sent to ${place}: a plugin has cancelled it.`);
  else terminal.print(`Sent to ${place}${sent.messageId ? plainLine(`, as ${sent.messageId}`) : ""}.`);
};
