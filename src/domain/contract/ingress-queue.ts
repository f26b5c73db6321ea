import type { Awaitable } from "./values.js";

interface Named {
  id: string;
  channelId: string;
  accountId: string;
  queueName: string;
}

export interface ChannelIngressQueueRecord<Payload = unknown, Metadata = unknown> extends Named {
  payload: Payload;
  metadata?: Metadata;
  receivedAt: number;
  updatedAt: number;
  /** Events of one lane are delivered in order, one at a time. */
  laneKey?: string;
  attempts: number;
  lastAttemptAt?: number;
  lastError?: string;
}

export interface ChannelIngressQueueClaim<Payload = unknown, Metadata = unknown>
  extends ChannelIngressQueueRecord<Payload, Metadata> {
  /** `replica` is Chela's: the claimant's host, on a store that replicas share. */
  claim: { token: string; ownerId: string; claimedAt: number; replica?: string };
}

/** A write that is given this does nothing once the claim has been lost. */
export interface ChannelIngressQueueClaimRef {
  id: string;
  claim: { token: string };
}

export interface CompletedEvent<Metadata = unknown> extends Named {
  completedAt: number;
  metadata?: Metadata;
}

export interface FailedEvent<Payload = unknown, Metadata = unknown>
  extends ChannelIngressQueueRecord<Payload, Metadata> {
  failedAt: number;
  reason: string;
  message?: string;
}

/** An event's record in each of its states. */
export interface IngressEvents<Payload = unknown, Metadata = unknown, Done = unknown> {
  pending: ChannelIngressQueueRecord<Payload, Metadata>;
  claimed: ChannelIngressQueueClaim<Payload, Metadata>;
  completed: CompletedEvent<Done>;
  failed: FailedEvent<Payload, Metadata>;
}

export type EnqueueResult<Payload = unknown, Metadata = unknown, Done = unknown> =
  | { kind: "accepted"; duplicate: false; record: ChannelIngressQueueRecord<Payload, Metadata> }
  | {
      [Kind in keyof IngressEvents]: {
        kind: Kind;
        duplicate: true;
        record: IngressEvents<Payload, Metadata, Done>[Kind];
      };
    }[keyof IngressEvents];

export type IngressRetention = Partial<
  Record<`${"pending" | "completed" | "failed"}${"TtlMs" | "MaxEntries"}`, number>
>;

export interface LaneRules<Payload = unknown, Metadata = unknown> {
  deriveLaneKey?(record: ChannelIngressQueueRecord<Payload, Metadata>): string | undefined;
  /** Whether a derived lane may replace the stored one. */
  reconcileStoredLaneKey?(
    record: ChannelIngressQueueRecord<Payload, Metadata>,
    stored: string,
    derived: string,
  ): boolean;
}

type Target = string | ChannelIngressQueueClaimRef;
type Order = { orderBy?: "received" | "id" };
/** 100 by default. */
type Limit = { limit?: number | "all" };

export interface IngressOperations<Payload = unknown, Metadata = unknown, Done = unknown> {
  /** An id that the queue knows, in any state, is a duplicate and changes nothing. */
  enqueue(
    id: string,
    payload: Payload,
    options?: { metadata?: Metadata; receivedAt?: number; laneKey?: string },
  ): EnqueueResult<Payload, Metadata, Done>;
  listPending(options?: Limit & Order): ChannelIngressQueueRecord<Payload, Metadata>[];
  listClaims(): ChannelIngressQueueClaim<Payload, Metadata>[];
  listFailed(options?: Limit): FailedEvent<Payload, Metadata>[];
  claimNext(
    options?: Order &
      LaneRules<Payload, Metadata> & {
        ownerId?: string;
        blockedLaneKeys?: Iterable<string>;
        candidateIds?: Iterable<string>;
        /** Claims of this age are recovered first. */
        staleMs?: number;
        scanLimit?: number;
      },
  ): ChannelIngressQueueClaim<Payload, Metadata> | null;
  claim(id: string, options?: { ownerId?: string }): ChannelIngressQueueClaim<Payload, Metadata> | null;
  refreshClaim(claim: ChannelIngressQueueClaimRef, options?: { refreshedAt?: number }): boolean;
  /** Drops the payload, and keeps the id. */
  complete(target: Target, options?: { metadata?: Done; completedAt?: number }): boolean;
  release(target: Target, options?: { lastError?: string; releasedAt?: number; recordAttempt?: boolean }): boolean;
  fail(target: Target, options: { reason: string; message?: string; failedAt?: number }): boolean;
  resubmit(
    id: string,
    options?: { resubmittedAt?: number },
  ):
    | {
        kind: "resubmitted";
        record: ChannelIngressQueueRecord<Payload, Metadata>;
        previous: FailedEvent<Payload, Metadata>;
      }
    | { kind: "not-found" }
    | { kind: "completed"; record: CompletedEvent<Done> }
    | { kind: "active"; status: "pending" | "claimed" };
  delete(target: Target | { id: string }): boolean;
  recoverStaleClaims(options?: {
    staleMs?: number;
    now?: number;
    shouldRecover?(claim: ChannelIngressQueueClaim<Payload, Metadata>): Awaitable<boolean>;
  }): number;
  prune(options?: IngressRetention & { protectIds?: Iterable<string>; now?: number }): number;
}

export interface IngressQueueOptions {
  accountId?: string;
  now?: () => number;
  access?: "read-write" | "read-only";
}
