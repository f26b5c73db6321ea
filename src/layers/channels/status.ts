import * as Effect from "effect/Effect";
import type { ChannelsStatus, StatusQuery } from "../../domain/channels/status.js";
import type { ChannelAccountSnapshot, ChannelStatusIssue } from "../../domain/contract/channels.js";
import { mapStrings } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import { Reporter } from "../../services/host/reporter.js";
import type { AccountKeeper } from "./accounts.js";
import type { Account, Channel, ChannelParts } from "./parts.js";

const PROBE_MS = 10_000;

/** A probe is told its time, and has this much more to say that it ran out. */
const PROBE_GRACE_MS = 1_000;

/** A channel or an account that cannot say how it is costs only its own entry. */
export const makeStatus = Effect.fnUntraced(function* (parts: ChannelParts, accounts: AccountKeeper) {
  const { redact } = yield* Reporter;
  const clock = yield* Effect.clock;

  const askForData = <A>(channel: Channel, what: string, call: () => A | Promise<A>, limitMs?: number) =>
    parts.ask(channel, what, async () => jsonCopy(await call()) as A, limitMs);

  const probeOf = (channel: Channel, { account, cfg, unready }: Account, query: StatusQuery) => {
    const { status } = channel.plugin;
    const { timeoutMs = PROBE_MS } = query;
    if (!query.probe || unready || !status?.probeAccount) return Effect.succeed(undefined);
    const probe = () => status.probeAccount?.({ account, cfg, timeoutMs });
    return Effect.catchAll(
      parts.ask(channel, "status.probeAccount", probe, timeoutMs + PROBE_GRACE_MS),
      ({ message }) => Effect.succeed({ ok: false, error: message }),
    );
  };

  const snapshotOf = Effect.fnUntraced(function* (channel: Channel, accountId: string, query: StatusQuery) {
    const read = yield* parts.account(channel, accountId);
    const { account, cfg, enabled, configured, unready } = read;
    const { config, status } = channel.plugin;
    const runtime = accounts.statusOf(channel, accountId) ?? { ...status?.defaultRuntime, accountId, running: false };
    const probe = yield* probeOf(channel, read, query);
    const { inboundAt, outboundAt } = parts.activity.activity({ channel: channel.id, accountId });
    const { running, restartPending, reconnectAttempts } = runtime;
    return yield* askForData(channel, "status.buildAccountSnapshot", async (): Promise<ChannelAccountSnapshot> => {
      const own =
        (await status?.buildAccountSnapshot?.({ account, cfg, runtime: { ...runtime }, probe })) ??
        ({ ...config.describeAccount?.(account, cfg), ...runtime } as ChannelAccountSnapshot);
      return {
        ...own,
        ...{ accountId, enabled, configured, running, restartPending, reconnectAttempts, stateReason: unready },
        lastError: own.lastError ?? runtime.lastError ?? null,
        lastInboundAt: own.lastInboundAt ?? inboundAt,
        lastOutboundAt: own.lastOutboundAt ?? outboundAt,
        ...(probe !== undefined && { probe: own.probe ?? probe, lastProbeAt: clock.unsafeCurrentTimeMillis() }),
      };
    });
  });

  const summaryOf = Effect.fnUntraced(function* (channel: Channel, snapshot?: ChannelAccountSnapshot) {
    const { status } = channel.plugin;
    const plain = { configured: snapshot?.configured ?? false, running: snapshot?.running ?? false };
    if (!snapshot || !status?.buildChannelSummary) return plain;
    const { account, cfg, accountId: defaultAccountId } = yield* parts.account(channel);
    const build = () => status.buildChannelSummary?.({ account, cfg, defaultAccountId, snapshot });
    return (yield* askForData(channel, "status.buildChannelSummary", build)) ?? plain;
  });

  const reportOn = Effect.fnUntraced(function* (channel: Channel, query: StatusQuery) {
    const { id, plugin } = channel;
    const issues: ChannelStatusIssue[] = [];
    const orIssue = <A>(work: Effect.Effect<A, Problem>, accountId: string, otherwise: A) =>
      Effect.catchAll(work, ({ message, fix }) => {
        issues.push({ channel: id, accountId, kind: "runtime", message, fix });
        return Effect.succeed(otherwise);
      });
    const ids = yield* orIssue(parts.accountIds(channel), "", []);
    const [defaultId = "default"] = ids;
    const snapshots = yield* Effect.forEach(
      ids,
      (accountId) => {
        const known = accounts.statusOf(channel, accountId) ?? { accountId, running: false };
        return orIssue(snapshotOf(channel, accountId, query), accountId, known);
      },
      { concurrency: 8 },
    );
    const summary = yield* orIssue(summaryOf(channel, snapshots[0]), defaultId, {});
    const collect = () => [...(plugin.status?.collectStatusIssues?.(snapshots) ?? [])];
    issues.push(...(yield* orIssue(askForData(channel, "status.collectStatusIssues", collect), defaultId, [])));
    return { id, label: String(plugin.meta?.label ?? id), defaultId, snapshots, summary, issues };
  });

  return Effect.fnUntraced(function* (query: StatusQuery) {
    const channels = query.channel === undefined ? yield* parts.all : [yield* parts.channel(query.channel)];
    const reports = yield* Effect.forEach(channels, (one) => reportOn(one, query), { concurrency: "unbounded" });
    const byId = <A>(pick: (report: (typeof reports)[number]) => A): Record<string, A> =>
      Object.fromEntries(reports.map((report) => [report.id, pick(report)]));
    const status: ChannelsStatus = {
      ts: clock.unsafeCurrentTimeMillis(),
      channelOrder: reports.map(({ id }) => id),
      channelLabels: byId(({ label }) => label),
      channels: byId(({ summary }) => summary),
      channelAccounts: byId(({ snapshots }) => snapshots),
      channelDefaultAccountId: byId(({ defaultId }) => defaultId),
      statusIssues: reports.flatMap(({ issues }) => issues),
    };
    return mapStrings(status, redact);
  });
});
