import type { IncomingMessage, Server, ServerOptions, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import * as Effect from "effect/Effect";
import { HostUnavailable } from "../../domain/errors.js";
import type { Activity } from "../../services/host/activity.js";
import { GatewayRequest, GatewayResponse, isEventStream, shouldUpgradeCallback } from "./messages.js";
import { sendInstead } from "./replies.js";
import { replyTo } from "./tools-invoke.js";

/** Sockets included. A connection past this is closed as it is accepted. */
export const MAX_CONNECTIONS = 4096;

/** Requests that a connection may have sent ahead of their turn. */
export const MAX_PIPELINED = 128;

/** How long a client may take over its headers, or go without sending its body or reading an answer. It does not limit the work. */
const PATIENCE_MS = 30_000;

export const SERVER_OPTIONS: ServerOptions & { readonly shouldUpgradeCallback: unknown } = {
  IncomingMessage: GatewayRequest,
  ServerResponse: GatewayResponse,
  shouldUpgradeCallback,
  maxHeaderSize: 16 * 1024,
  requestTimeout: 300_000,
  headersTimeout: PATIENCE_MS,
  connectionsCheckingInterval: 5_000,
};

export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => void;

/** The two steps of closing a server. Node's own `close` would also wait for connections that are merely open. */
export interface Closing {
  /** Shuts the port, and gives requests under way the time of a drain. Those left get 503, which aborts their calls. */
  readonly finishRequests: Effect.Effect<void>;
  readonly dropConnections: () => void;
}

/** Hands a server's requests to `handle`, one at a time on each connection. */
export const manageConnections = (server: Server, handle: RequestHandler, { drain }: Activity["Type"]): Closing => {
  const open = new Set<Socket>();
  const answering = new Map<Socket, ServerResponse>();
  const queued = new WeakMap<Socket, number>();
  let onIdle = (): void => {};

  const begin: RequestHandler = (request, response) => {
    const { socket } = request;
    if (!socket.writable) return;
    answering.set(socket, response);
    response.on("close", () => {
      if (answering.get(socket) === response) answering.delete(socket);
      if (answering.size === 0) onIdle();
    });
    handle(request, response);
  };
  // A response that waits behind another is never told if the client goes, so work must not start on it.
  const enqueue: RequestHandler = (request, response) => {
    const { socket } = request;
    const count = (change: number): number => queued.set(socket, (queued.get(socket) ?? 0) + change).get(socket) ?? 0;
    if (count(1) > MAX_PIPELINED) return void socket.destroy();
    response.once("socket", () => {
      count(-1);
      process.nextTick(begin, request, response);
    });
  };

  server.maxConnections = MAX_CONNECTIONS;
  server.on("connection", (socket) => {
    open.add(socket);
    socket.on("close", () => open.delete(socket));
  });
  server.on("request", (request, response) => (response.socket ? begin : enqueue)(request, response));
  // A quiet connection is kept only while it is the client that waits.
  server.setTimeout(PATIENCE_MS, (socket) => {
    const response = answering.get(socket);
    const request = response?.req;
    const owesBody = request?.complete === false && request.readableLength === 0;
    if (!response || owesBody || response.writableLength > 0) socket.destroy();
  });

  const idle = Effect.async<void>((resume) => {
    server.close();
    for (const response of answering.values()) {
      if (!response.headersSent) response.setHeader("connection", "close");
      else if (isEventStream(response)) response.end();
    }
    onIdle = () => resume(Effect.void);
    if (answering.size === 0) onIdle();
  });
  return {
    finishRequests: Effect.andThen(drain(idle), () => {
      for (const response of answering.values()) sendInstead(response, replyTo(new HostUnavailable("host_closed")));
    }),
    dropConnections: () => {
      for (const socket of open) socket.destroy();
    },
  };
};
