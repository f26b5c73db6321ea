import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import type { McpServerStatus } from "../../domain/mcp/status.js";
import type { View, ViewRef } from "../../domain/mcp/views.js";
import { Activity } from "../../services/host/activity.js";
import { McpServers } from "../../services/mcp/mcp-servers.js";
import type { Gateway, GatewayOptions } from "../http/gateway.js";
import { check } from "./argument-checks.js";
import { type HostChannels, promiseChannels } from "./promise-channels.js";
import { type CoreHost, coreHost, type OpenHost } from "./promise-core.js";
import { type HostRealtime, promiseRealtime } from "./promise-realtime.js";
import { type HostWorkers, promiseWorkers } from "./promise-workers.js";

/** A running host. Its methods reject with errors that have a stable `code`, a `message` and a `fix`. */
export interface Host extends CoreHost {
  readonly mcp: {
    /** Every declared MCP server, with its state. It connects the static ones. */
    list(): Promise<ReadonlyArray<McpServerStatus>>;
    /** The HTML of the MCP App view that a result names in `details.mcpAppPreview.mcpApp`. */
    readView(view: ViewRef): Promise<View>;
  };
  readonly channels: HostChannels;
  readonly workers: HostWorkers;
  readonly realtime: HostRealtime;
  /** Serves the host over HTTP and WebSocket until it closes, and watches its config. Nothing listens unless this is called. */
  listen(options?: GatewayOptions): Promise<Gateway>;
}

/** The core, and all that needs sockets or processes. */
export const wholeHost = (open: OpenHost): Host => {
  const { services, scope, settle } = open;
  const mcp = Context.get(services, McpServers);
  return {
    ...coreHost(open),
    mcp: {
      list: () => settle(mcp.list),
      readView: async (view) => {
        check.readView(view);
        return settle(mcp.readView(view));
      },
    },
    channels: promiseChannels(open),
    workers: promiseWorkers(services, settle),
    realtime: promiseRealtime(open),
    listen: async (gateway = {}) => {
      const { serveGateway } = await import("./serve-gateway.js");
      const serving = serveGateway(gateway).pipe(Scope.extend(scope), Effect.provide(services));
      // On a fiber of its own, or every request that it serves would count as part of this admitted call.
      const apart = Effect.clockWith((clock) => Effect.runFork(Effect.withClock(serving, clock)));
      return settle(Context.get(services, Activity).admit(apart));
    },
  };
};
