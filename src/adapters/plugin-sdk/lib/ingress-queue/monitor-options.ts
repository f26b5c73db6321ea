import type { ChannelIngressQueueClaim, IngressRetention } from "../../../../domain/contract/ingress-queue.js";
import type { ChannelIngressQueue } from "../../../../domain/contract/state.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import type { DeliveryOutcome } from "./delivery.js";
import type { DrainOptions } from "./drain.js";
import type { ChannelIngressLifecycle } from "./lifecycle.js";

export interface IngressFacts {
  eventId: string;
  laneKey: string;
}

export type Inspection =
  { phase: "admission" } | { phase: "claim"; claimedId: string; claimedLaneKey: string | undefined };

export type ChannelIngressMonitorLifecycle = ChannelIngressLifecycle & { admission: "exclusive" };

type Arrival = { facts: IngressFacts; receivedAt: number };

export type PayloadCodec<Raw, Body, Stored, Claim> = {
  version: number;
  serialize(raw: Raw, context: Arrival): Body;
  deserialize(body: Body, context: { claim: Claim }): Raw;
  createClaimError(kind: "invalid-version" | "identity-mismatch", claim: Claim): Error;
} & (
  | { /** Stored as `{ version, rawEvent }`, with a string for a body. */ storage: "raw-event" }
  | {
      storage?: "custom";
      encode(envelope: { version: number; body: Body }): Stored;
      decode(payload: Stored, context: { claim: Claim }): { version: unknown; body: Body };
    }
);

export interface MonitorOptions<Raw, Body, Stored, Metadata> {
  queue: ChannelIngressQueue<Stored, Metadata> | (() => ChannelIngressQueue<Stored, Metadata>);
  /** `null` for an event that is to be ignored. */
  inspect(raw: Raw, context: Inspection): IngressFacts | null;
  inspectAsync?(raw: Raw, context: Inspection): Promise<IngressFacts | null>;
  payload: PayloadCodec<Raw, Body, Stored, ChannelIngressQueueClaim<Stored, Metadata>>;
  deliver(
    raw: Raw,
    lifecycle: ChannelIngressMonitorLifecycle,
    claim: ChannelIngressQueueClaim<Stored, Metadata>,
  ): Awaitable<DeliveryOutcome | void>;
  pollIntervalMs: number;
  retention: "standard" | (IngressRetention & { pruneIntervalMs?: number });
  appendRetryDelaysMs?: readonly number[];
  onDurableAdmission?(raw: Raw, context: Arrival & { isNew: boolean }): Awaitable<void>;
  onAdmissionFailure?(raw: Raw, error: unknown): Awaitable<void>;
  /** True starts nothing new until the running deliveries have returned. */
  waitForDeliveryIdleBeforeRepump?: boolean;
  runPumpTask?(work: () => Promise<void>): Promise<void>;
  waitForDeliveryIdleOnStop?: boolean;
  /** `stop` waits for deferred events, unless this is absent or `manual`. `settle-on-abort` ends that wait at once. */
  deferredClaims?: "wait-on-stop" | "settle-on-abort" | "manual";
  drain?: Omit<DrainOptions<Stored, Metadata>, "queue" | "dispatchClaimedEvent" | "abortSignal" | "now">;
  abortSignal?: AbortSignal;
  now?: () => number;
  onError?(error: unknown): void;
  onActivityChange?(active: boolean): void;
  createStoppedError?(): Error;
  admissionMode?: "until-stopped" | "while-running" | "durable-after-stop";
}
