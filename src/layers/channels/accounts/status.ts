import * as Effect from "effect/Effect";
import type { ChannelsStatus, StatusQuery } from "../../../domain/channels/status.js";
import type { ChannelAccountSnapshot, ChannelStatusIssue } from "../../../domain/contract/channels.js";
import { mapStrings } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { jsonCopy } from "../../../domain/gateway/methods.js";
import type { Topic } from "../../../domain/replicas/topic.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Reporter } from "../../../services/host/reporter.js";
import type { Account, AccountName, Channel, ChannelParts } from "../parts.js";
import type { AccountKeeper } from "./accounts.js";

const PROBE_MS = 10_000;

/** A probe is told its time, and has this much more to say that it ran out. */
const PROBE_GRACE_MS = 1_000;

/** Only the account's owner answers. */
const SNAPSHOT: Topic<AccountName & { query: StatusQuery }, ChannelAccountSnapshot> = "channels.snapshot";
const SNAPSHOT_MS = 5_000;

/** A channel or an account that cannot say how it is costs only its own entry. */
export const makeStatus = Effect.fnUntraced(function* (parts: ChannelParts, accounts: AccountKeeper) {
  const { redact } = yield* Reporter;
  const replicas = yield* Replicas;
  const clock = yield* Effect.clock;

  const statusOf = ({ id }: Channel, accountId: string) => accounts.ownershipOf(id)?.statusOf(accountId);
  const owns = (channel: string, accountId: string): boolean => accounts.owns({ channel, accountId });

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

  const snapshotHere = Effect.fnUntraced(function* (channel: Channel, accountId: string, query: StatusQuery) {
    const read = yield* parts.account(channel, accountId);
    const { account, cfg, enabled, configured, unready } = read;
    const { config, status } = channel.plugin;
    const runtime = statusOf(channel, accountId) ?? { ...status?.defaultRuntime, accountId, running: false };
    const probe = yield* probeOf(channel, read, query);
    const { inboundAt, outboundAt } = parts.activity.activity({ channel: channel.id, accountId });
    const { running, restartPending, reconnectAttempts, standby } = runtime;
    const replica = replicas.isShared && owns(channel.id, accountId) ? replicas.id() : undefined;
    return yield* askForData(channel, "status.buildAccountSnapshot", async (): Promise<ChannelAccountSnapshot> => {
      const own =
        (await status?.buildAccountSnapshot?.({ account, cfg, runtime: { ...runtime }, probe })) ??
        ({ ...config.describeAccount?.(account, cfg), ...runtime } as ChannelAccountSnapshot);
      return {
        ...own,
        ...{ accountId, enabled, configured, running, restartPending, reconnectAttempts, stateReason: unready },
        ...{ standby, replica },
        lastError: own.lastError ?? runtime.lastError ?? null,
        lastInboundAt: own.lastInboundAt ?? inboundAt,
        lastOutboundAt: own.lastOutboundAt ?? outboundAt,
        ...(probe !== undefined && { probe: own.probe ?? probe, lastProbeAt: clock.unsafeCurrentTimeMillis() }),
      };
    });
  });

  replicas.answer(SNAPSHOT, ({ channel: id, accountId, query }) => {
    const channel = accounts.ownershipOf(id)?.channel;
    if (!channel || !owns(id, accountId)) return Effect.succeed(undefined);
    return snapshotHere(channel, accountId, query).pipe(
      Effect.catchAll(({ message: lastError }) =>
        Effect.succeed({
          accountId,
          running: statusOf(channel, accountId)?.running,
          replica: replicas.id(),
          lastError,
        }),
      ),
      Effect.map((snapshot) => mapStrings(snapshot, redact)),
    );
  });

  const snapshotOf = Effect.fnUntraced(function* (channel: Channel, accountId: string, query: StatusQuery) {
    const withinMs = SNAPSHOT_MS + (query.probe ? (query.timeoutMs ?? PROBE_MS) : 0);
    const [theirs] = owns(channel.id, accountId)
      ? []
      : yield* replicas.ask(SNAPSHOT, { channel: channel.id, accountId, query }, { withinMs });
    return theirs ?? (yield* snapshotHere(channel, accountId, query));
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
        const known = statusOf(channel, accountId) ?? { accountId, running: false };
        return orIssue(snapshotOf(channel, accountId, query), accountId, known);
      },
      { concurrency: 8 },
    );
    const summary = yield* orIssue(summaryOf(channel, snapshots[0]), defaultId, {});
    const known = snapshots.filter(({ standby }) => !standby);
    const collect = () => [...(plugin.status?.collectStatusIssues?.(known) ?? [])];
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
