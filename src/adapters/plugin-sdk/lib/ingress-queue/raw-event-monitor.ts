import type { ChannelIngressQueueClaim } from "../../../../domain/contract/ingress-queue.js";
import { createChannelIngressMonitor } from "./monitor.js";
import type { IngressFacts, MonitorOptions, PayloadCodec } from "./monitor-options.js";

type Stored = { version: 1; rawEvent: string };

/** A monitor with the usual choices, for a webhook whose events are strings. */
export const createStandardRawEventIngressMonitor = <Raw, Metadata = unknown>(
  options: Omit<
    MonitorOptions<Raw, string, Stored, Metadata>,
    "inspect" | "payload" | "pollIntervalMs" | "retention"
  > & {
    inspect(raw: Raw): IngressFacts | null;
    payload: Omit<PayloadCodec<Raw, string, Stored, ChannelIngressQueueClaim<Stored, Metadata>>, "storage" | "version">;
    pollIntervalMs?: number;
    /** A message for the sender, if what `inspect` threw is the event's own fault. */
    classifyAdmissionError(error: unknown): string | undefined;
  },
) => {
  const { admit, start, stop, waitForIdle, isStopped } = createChannelIngressMonitor<Raw, string, Stored, Metadata>({
    ...options,
    payload: { ...options.payload, storage: "raw-event", version: 1 },
    pollIntervalMs: options.pollIntervalMs ?? 500,
    retention: "standard",
    drain: { ...options.drain, startLimit: 8 },
    admissionMode: "while-running",
  });
  const receive = async (raw: Raw): Promise<{ kind: "durable" | "ignored" } | { kind: "invalid"; message: string }> => {
    let facts: IngressFacts | null | undefined;
    try {
      // A stopped monitor refuses every event, whatever is in it.
      facts = isStopped() ? undefined : options.inspect(raw);
    } catch (error) {
      const message = options.classifyAdmissionError(error);
      if (message === undefined) throw error;
      return { kind: "invalid", message };
    }
    return { kind: facts === null ? "ignored" : (await admit(raw, { facts })).kind };
  };
  return { receive, start, stop, waitForIdle };
};
