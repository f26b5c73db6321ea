import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { holdsScope } from "../../domain/gateway/events.js";
import { lacksScope, type NodeError, noSuchNode, refused, unavailable } from "../../domain/nodes/errors.js";
import {
  afterApproval,
  afterConnect,
  afterRejection,
  type Declaration,
  MAX_STRANGERS,
  type NodeRecord,
  type PairedNode,
  pairedOf,
  requestOf,
} from "../../domain/nodes/pairing.js";
import { scopesToApprove } from "../../domain/nodes/policy.js";
import { REMOVED } from "../../domain/nodes/wire.js";
import type { Topic } from "../../domain/replicas/topic.js";
import type { StorageError } from "../../domain/storage/records.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import { type Link, nameOf, notConnected } from "./link.js";

const SPACE = "nodes";

const CHANGED: Topic<{ readonly nodeId: string; readonly record?: NodeRecord }> = "nodes.changed";

type Step<A> = Effect.Effect<A, NodeError | StorageError>;

const noSuchRequest = (requestId: string): NodeError =>
  refused(
    "node_request_not_found",
    `No pairing request has the id ${JSON.stringify(requestId.slice(0, 64))}.`,
    'See "chela nodes pending": a node that declares something else makes a new request.',
  );

/** Pairings in the store. Each change is one conditional commit, so gateways may share them. */
export const makePairings = (links: ReadonlyMap<string, Link>) =>
  Effect.gen(function* () {
    const storage = yield* Storage;
    const events = yield* GatewayEvents;
    const replicas = yield* Replicas;
    const reporter = yield* Reporter;

    const all = Effect.map(storage.list(SPACE), (found) => found.map(({ value }) => value as NodeRecord));

    let commits = 0;

    const follow = (nodeId: string, record: NodeRecord | undefined): void => {
      commits++;
      links.get(nodeId)?.follow(record);
    };
    replicas.hear(CHANGED, ({ nodeId, record }) => follow(nodeId, record));

    /** A read that a change has overtaken is made again, or it would undo that change in a link. */
    const latest = <A, B>(read: Step<A>, use: (found: A) => B): Step<B> =>
      Effect.suspend(() => {
        const seen = commits;
        return Effect.flatMap(read, (found) => (seen === commits ? Effect.succeed(use(found)) : latest(read, use)));
      });

    /** Reads a connected node's record again, since another gateway may have changed it. */
    const refresh = (link: Link): Step<void> =>
      latest(storage.get(SPACE, link.record.nodeId), (stored) => link.follow(stored?.value as NodeRecord));

    /** The stored records, and those of the connected nodes that have none. */
    const known = latest(all, (stored) => {
      const records = new Map(stored.map((record) => [record.nodeId, record]));
      for (const [nodeId, link] of links) {
        link.follow(records.get(nodeId));
        records.set(nodeId, link.record);
      }
      return [...records.values()];
    });

    const absent = (nodeId: string): Step<never> =>
      Effect.flatMap(storage.get(SPACE, nodeId), (stored) =>
        notConnected(stored ? nameOf(stored.value as NodeRecord) : JSON.stringify(nodeId.slice(0, 64))),
      );

    const change = <After extends NodeRecord | undefined>(
      key: string,
      next: (before: NodeRecord | undefined, now: number) => Step<After>,
    ): Step<readonly [before: NodeRecord | undefined, after: After]> =>
      Effect.gen(function* () {
        for (;;) {
          const stored = yield* storage.get(SPACE, key);
          const before = stored?.value as NodeRecord | undefined;
          const value = yield* next(before, yield* Clock.currentTimeMillis);
          const at = { space: SPACE, key, ifRevision: stored?.revision ?? null };
          if (!(yield* storage.commit([value ? { op: "put", ...at, value } : { op: "delete", ...at }]))) continue;
          follow(key, value);
          replicas.tell(CHANGED, { nodeId: key, record: value });
          return [before, value] as const;
        }
      });

    const announce = (nodeId: string, requestId: string, decision: string): Effect.Effect<void> =>
      Effect.map(Clock.currentTimeMillis, (ts) => {
        const payload = { requestId, nodeId, decision, ts };
        events.publish({ event: "node.pair.resolved", payload, scope: "operator.pairing" });
        void links.get(nodeId)?.socket.send("node.pair.resolved", payload);
        reporter.log({
          level: "info",
          source: "nodes",
          message: `Pairing of node ${nodeId.slice(0, 12)}: ${decision}.`,
        });
      });

    const roomForStranger = Effect.flatMap(all, (records): Step<void> => {
      if (records.filter(({ approved }) => !approved).length < MAX_STRANGERS) return Effect.void;
      const message = `${MAX_STRANGERS} nodes are waiting to be paired.`;
      return unavailable("node_limit", message, 'Approve or reject some: see "chela nodes pending".');
    });

    const arrive = Effect.fnUntraced(function* (declaration: Declaration) {
      const [before, after] = yield* change(declaration.nodeId, (record, now) =>
        Effect.as(record ? Effect.void : roomForStranger, afterConnect(record, declaration, crypto.randomUUID(), now)),
      );
      const earlier = before?.pending?.requestId;
      if (earlier === after.pending?.requestId) return after;
      if (earlier) yield* announce(after.nodeId, earlier, "superseded");
      const payload = requestOf(after);
      if (payload) events.publish({ event: "node.pair.requested", payload, scope: "operator.pairing" });
      return after;
    });

    const settle = Effect.fnUntraced(function* <After extends NodeRecord | undefined>(
      requestId: string,
      decision: string,
      next: (record: NodeRecord, now: number) => Step<After>,
    ) {
      const isAsking = (record: NodeRecord | undefined): record is NodeRecord =>
        record?.pending?.requestId === requestId;
      const { nodeId } = (yield* all).find(isAsking) ?? (yield* noSuchRequest(requestId));
      const [, after] = yield* change(nodeId, (record, now) =>
        isAsking(record) ? next(record, now) : noSuchRequest(requestId),
      );
      yield* announce(nodeId, requestId, decision);
      return { nodeId, after };
    });

    const approve = (requestId: string, scopes: ReadonlyArray<string>): Step<PairedNode> =>
      settle(requestId, "approved", (record, now): Step<NodeRecord> => {
        const needed = scopesToApprove(record.pending?.commands ?? []);
        const missing = needed.find((scope) => !holdsScope(scopes, scope));
        return missing ? lacksScope(missing, needed) : Effect.succeed(afterApproval(record, now));
      }).pipe(Effect.map(({ after }) => pairedOf(after) as PairedNode));

    const reject = (requestId: string): Step<string> =>
      Effect.map(
        settle(requestId, "rejected", (record) => Effect.succeed(afterRejection(record))),
        ({ nodeId }) => nodeId,
      );

    const remove = Effect.fnUntraced(function* (nodeId: string) {
      const [before] = yield* change(nodeId, (record) =>
        record || links.has(nodeId) ? Effect.succeed(undefined) : noSuchNode(nodeId),
      );
      yield* announce(nodeId, before?.pending?.requestId ?? "", "removed");
      links.get(nodeId)?.socket.close(REMOVED, "the node was removed");
    });

    const rename = (nodeId: string, label: string): Step<void> =>
      Effect.asVoid(change(nodeId, (record) => (record ? Effect.succeed({ ...record, label }) : noSuchNode(nodeId))));

    return { all, known, absent, refresh, arrive, approve, reject, remove, rename };
  });
