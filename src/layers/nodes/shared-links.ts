import * as Effect from "effect/Effect";
import type { NodeToolDescriptor } from "../../domain/contract/nodes.js";
import { getIn } from "../../domain/data.js";
import type { Declaration, NodeRecord } from "../../domain/nodes/pairing.js";
import { type InvokeProgress, type InvokeResult, REMOVED, REPLACED } from "../../domain/nodes/wire.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import type { NodeSocket } from "../../services/nodes/nodes.js";
import { inStep, makeBoard, type Postings } from "../replicas/board.js";
import { Link } from "./link.js";

/** Each message names a connection by `key`, since a node may have connected again meanwhile. */
interface Connected {
  readonly key: string;
  readonly declaration: Declaration;
  readonly connectedAtMs: number;
  readonly record: NodeRecord;
  readonly tools: ReadonlyArray<NodeToolDescriptor>;
}

interface Frame {
  readonly key: string;
  readonly event: string;
  readonly payload: unknown;
}

type Reply = { readonly result: InvokeResult } | { readonly progress: InvokeProgress };

const CONNECTED: Topic<Postings<Connected>> = "nodes.connected";
const FRAME: Topic<Frame> = "nodes.frame";
/** Answered once it is written, so that a slow node holds its caller back. */
const INPUT: Topic<Frame> = "nodes.input";
const CLOSE: Topic<{ readonly key: string; readonly code: number; readonly reason: string }> = "nodes.close";
const REPLY: Topic<Reply & { readonly key: string }> = "nodes.reply";

/** A connection of this replica, and which replica made each call that it has relayed to it. */
interface Held {
  readonly key: string;
  readonly link: Link;
  readonly callers: Map<string, string>;
}

export interface SharedLinks {
  /** Tells the others of a new connection, or of its new tools. */
  readonly show: (link: Link) => void;
  readonly hide: (link: Link) => void;
  /** Passes on the node's reply to another replica's call. False if there is no such call. */
  readonly relay: (link: Link, reply: Reply) => boolean;
  readonly inStep: Effect.Effect<void>;
}

/**
 * Keeps a link in `links` for each node of the other replicas, whose socket is a relay through that replica. So a call is
 * judged where it is made, by the same code as any other.
 */
export const shareLinks = Effect.fnUntraced(function* (
  links: Map<string, Link>,
  refresh: (link: Link) => Effect.Effect<void, unknown>,
) {
  const replicas = yield* Replicas;
  const { redact } = yield* Reporter;
  const held = new Map<string, Held>();
  const far = new Map<string, Link>();

  const heldAs = (link: Link): Held | undefined => [...held.values()].find((one) => one.link === link);
  const shown = ({ key, link: { socket, connectedAtMs, record, tools } }: Held): Connected => {
    return { key, declaration: socket.declaration, connectedAtMs, record, tools };
  };

  const write = async ({ key, event, payload }: Frame): Promise<void> =>
    held.get(key)?.link.socket.send(event, payload);
  replicas.hear(FRAME, (frame, from) => {
    const { callers } = held.get(frame.key) ?? {};
    if (frame.event === "node.invoke.request") callers?.set(String(getIn(frame.payload, ["id"])), from);
    if (frame.event === "node.invoke.cancel") callers?.delete(String(getIn(frame.payload, ["invokeId"])));
    void write(frame);
  });
  replicas.answer(INPUT, (frame) =>
    Effect.as(
      Effect.promise(() => write(frame)),
      undefined,
    ),
  );
  replicas.hear(CLOSE, ({ key, code, reason }) => held.get(key)?.link.socket.close(code, reason));
  replicas.hear(REPLY, (reply) => {
    if ("result" in reply) far.get(reply.key)?.result(reply.result);
    else far.get(reply.key)?.progress(reply.progress);
  });
  /** For a node that may have been removed while this replica could not be told. */
  const recheck = (link: Link): void => {
    const dismiss = (): void => void (link.record.approved ?? link.socket.close(REMOVED, "the node was removed"));
    if (link.record.approved) Effect.runFork(Effect.ignore(Effect.map(refresh(link), dismiss)));
  };
  replicas.watch((change) => {
    if (change.type === "back") for (const { link } of held.values()) recheck(link);
    if (change.type !== "left") return;
    for (const { link, callers } of held.values()) {
      for (const [invokeId] of [...callers].filter(([, caller]) => caller === change.id)) {
        callers.delete(invokeId);
        void link.socket.send("node.invoke.cancel", { invokeId, nodeId: link.record.nodeId });
      }
    }
  });

  const socketTo = (to: string, { key, declaration }: Connected): NodeSocket => ({
    declaration,
    welcome: () => {},
    send: async (event, payload) => {
      if (event === "node.invoke.input") await Effect.runPromise(replicas.ask(INPUT, { key, event, payload }, { to }));
      else replicas.tell(FRAME, { key, event, payload }, to);
    },
    close: (code, reason) => replicas.tell(CLOSE, { key, code, reason }, to),
  });

  /** Of two connections with one node's key, the later stays. */
  const adopt = (link: Link): void => {
    const rival = links.get(link.record.nodeId);
    if (rival && rival.connectedAtMs > link.connectedAtMs) return;
    if (rival && heldAs(rival)) rival.socket.close(REPLACED, "another connection has this node's key");
    links.set(link.record.nodeId, link);
  };
  const adoptOther = ({ record: { nodeId } }: Link): void => {
    if (!links.has(nodeId)) for (const link of far.values()) if (link.record.nodeId === nodeId) adopt(link);
  };

  const board = yield* makeBoard(replicas, CONNECTED, {
    own: () => [...held.values()].map((one) => [one.key, shown(one)]),
    onPosted: (connected, from) => {
      const { key, record, connectedAtMs, tools } = connected;
      const known = far.get(key);
      const link =
        known ?? new Link(socketTo(from, connected), { ...record, lastConnectedAtMs: connectedAtMs }, redact);
      link.tools = tools;
      far.set(key, link);
      if (!known) adopt(link);
    },
    onGone: ({ key, record: { nodeId } }) => {
      const link = far.get(key);
      if (!link) return;
      far.delete(key);
      if (links.get(nodeId) === link) links.delete(nodeId);
      link.end();
      adoptOther(link);
    },
  });

  return {
    inStep: inStep(replicas),
    show: (link) => {
      const one = heldAs(link) ?? { key: crypto.randomUUID(), link, callers: new Map() };
      held.set(one.key, one);
      board.post(one.key, shown(one));
    },
    hide: (link) => {
      const { key = "" } = heldAs(link) ?? {};
      if (held.delete(key)) board.post(key, null);
      adoptOther(link);
    },
    relay: (link, reply) => {
      const one = heldAs(link);
      const caller = one?.callers.get("result" in reply ? reply.result.id : reply.progress.invokeId);
      if (!one || !caller) return false;
      if ("result" in reply) one.callers.delete(reply.result.id);
      replicas.tell(REPLY, { ...reply, key: one.key }, caller);
      return true;
    },
  } satisfies SharedLinks;
});
