import * as Effect from "effect/Effect";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { NODE_METHODS } from "../../domain/gateway/methods.js";
import { Suspension } from "../../services/gateway/suspension.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Gatekeeper } from "../http/endpoints.js";
import { makeTabList, type TabListNeeds } from "../http/tab-list.js";
import type { Dispatcher } from "../rpc/dispatcher.js";
import { PROTOCOL } from "./handshake.js";
import { MAX_BUFFERED_BYTES, MAX_FRAME_BYTES, TICK_MS } from "./limits.js";

export const EVENTS = [
  "connect.challenge",
  "tick",
  "agent",
  "chat",
  "shutdown",
  "gateway.suspension",
  "plugins.changed",
  "cron",
  "heartbeat",
  "session.message",
  "sessions.changed",
  "sessions.catalog.host",
  "plugin.approval.requested",
  "plugin.approval.resolved",
  "node.pair.requested",
  "node.pair.resolved",
  "node.event",
  "talk.event",
  "transcripts.event",
];

export const OF_NODES = {
  methods: NODE_METHODS,
  events: [
    "connect.challenge",
    "tick",
    "node.invoke.request",
    "node.invoke.input",
    "node.invoke.cancel",
    "node.pair.resolved",
  ],
};

type Hello = (connId: string, role: "operator" | "node", scopes: ReadonlyArray<string>) => object;

/** Gives the answer to a `connect` that succeeded. */
export const makeHello = (
  { mode }: Gatekeeper,
  dispatcher: Dispatcher,
): Effect.Effect<Hello, never, HostConfig | Suspension | TabListNeeds> =>
  Effect.map(
    Effect.all([HostConfig, Suspension, makeTabList]),
    ([config, suspension, tabsFor]) =>
      (connId, role, scopes) => {
        const { defaultId } = config.roster;
        const controlUiTabs = role === "node" ? [] : tabsFor(scopes).map(({ tab }) => tab);
        return {
          type: "hello-ok",
          protocol: PROTOCOL,
          server: { version: PLUGIN_API_VERSION, connId },
          features: {
            ...(role === "node" ? OF_NODES : { methods: dispatcher.methods(), events: EVENTS }),
            capabilities: [],
          },
          snapshot: {
            presence: [],
            health: {},
            stateVersion: { presence: 0, health: 0 },
            uptimeMs: Math.round(process.uptime() * 1000),
            sessionDefaults: { defaultAgentId: defaultId, mainKey: "main", mainSessionKey: `agent:${defaultId}:main` },
            suspension: { phase: suspension.phase() },
            authMode: mode,
          },
          ...(controlUiTabs.length > 0 && { controlUiTabs }),
          auth: { method: mode, role, scopes },
          policy: { maxPayload: MAX_FRAME_BYTES, maxBufferedBytes: MAX_BUFFERED_BYTES, tickIntervalMs: TICK_MS },
        };
      },
  );
