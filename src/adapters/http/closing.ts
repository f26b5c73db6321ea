import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import * as Effect from "effect/Effect";
import { HostUnavailable } from "../../domain/errors.js";
import type { Activity } from "../../services/activity.js";
import { sendJson } from "./replies.js";
import { replyTo } from "./tools-invoke.js";

/**
 * Gives the way to close a server. Requests under way get a short while to finish; those left are answered with 503,
 * which aborts their calls. Node's own `close` would also wait for connections that are merely open.
 */
export const makeCloser = (server: Server, { drain }: Activity["Type"]): Effect.Effect<void> => {
  /** Each busy connection's last request. One that is queued behind another gets no `close` event if the client goes. */
  const pending = new Map<Socket, ServerResponse>();
  let onIdle = (): void => {};
  const settle = (socket: Socket): void => {
    if (pending.delete(socket) && pending.size === 0) onIdle();
  };
  server.on("connection", (socket) => socket.on("close", () => settle(socket)));
  server.prependListener("request", ({ socket }, response) => {
    pending.set(socket, response);
    response.on("close", () => pending.get(socket) === response && settle(socket));
  });

  const idle = Effect.async<void>((resume) => {
    server.close();
    for (const response of pending.values()) if (!response.headersSent) response.setHeader("connection", "close");
    onIdle = () => resume(Effect.void);
    if (pending.size === 0) onIdle();
  });
  return Effect.andThen(drain(idle), () => {
    for (const response of pending.values()) sendJson(response, ...replyTo(new HostUnavailable("host_closed")));
    server.closeAllConnections();
  });
};
