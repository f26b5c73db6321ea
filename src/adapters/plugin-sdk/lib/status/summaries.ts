/** A channel's status in one record, with `null` where nothing is known. */

interface Summarized {
  configured?: boolean | null | undefined;
  running?: boolean | null | undefined;
  lastStartAt?: number | null | undefined;
  lastStopAt?: number | null | undefined;
  lastError?: string | null | undefined;
}

type Probed = Summarized & { probe?: unknown; lastProbeAt?: number | null | undefined };

type WithMode = { mode?: string | null | undefined };

export const lifeCycleOf = (snapshot: Summarized | null | undefined) => ({
  running: snapshot?.running ?? false,
  lastStartAt: snapshot?.lastStartAt ?? null,
  lastStopAt: snapshot?.lastStopAt ?? null,
  lastError: snapshot?.lastError ?? null,
});

export const buildTrafficStatusSummary = (
  snapshot?: { lastInboundAt?: number | null | undefined; lastOutboundAt?: number | null | undefined } | null,
) => ({ lastInboundAt: snapshot?.lastInboundAt ?? null, lastOutboundAt: snapshot?.lastOutboundAt ?? null });

export const buildBaseChannelStatusSummary = <Extra extends object>(snapshot: Summarized, extra?: Extra) => ({
  configured: snapshot.configured ?? false,
  ...(extra as Extra),
  ...lifeCycleOf(snapshot),
});

export const buildProbeChannelStatusSummary = <Extra extends object>(snapshot: Probed, extra?: Extra) => ({
  ...buildBaseChannelStatusSummary(snapshot, extra),
  probe: snapshot.probe,
  lastProbeAt: snapshot.lastProbeAt ?? null,
});

export const buildWebhookChannelStatusSummary = <Extra extends object>(
  snapshot: Summarized & WithMode,
  extra?: Extra,
) => buildBaseChannelStatusSummary(snapshot, { mode: snapshot.mode ?? "webhook", ...(extra as Extra) });

export const buildTokenChannelStatusSummary = (
  snapshot: Probed & WithMode & { tokenSource?: string | null | undefined },
  options?: { includeMode?: boolean },
) => ({
  ...buildProbeChannelStatusSummary(snapshot, { tokenSource: snapshot.tokenSource ?? "none" }),
  ...(options?.includeMode !== false && { mode: snapshot.mode ?? null }),
});
