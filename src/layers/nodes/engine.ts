import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import type * as Scope from "effect/Scope";
import { nestsDeeperThan } from "../../domain/data.js";
import { holdsScope } from "../../domain/gateway/events.js";
import { lacksScope, type NodeError, refused, unavailable } from "../../domain/nodes/errors.js";
import { type NodeRecord, pairedOf, requestOf } from "../../domain/nodes/pairing.js";
import { marksOf, objectionTo, policyFor, scopeToCall } from "../../domain/nodes/policy.js";
import { MAX_TOOLS, named, paramsFor, readDescriptors } from "../../domain/nodes/tools.js";
import { type NodeView, viewOf } from "../../domain/nodes/view.js";
import { bytesIn, MAX_EVENT_BYTES, type NodeCall, payloadOf, REPLACED } from "../../domain/nodes/wire.js";
import { counted } from "../../domain/text.js";
import { MAX_ARGUMENT_DEPTH } from "../../domain/tools/call.js";
import { toJson } from "../../domain/tools/result.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import type { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import type { NodeEngine, NodeFailure, NodeLine, NodeSocket } from "../../services/nodes/nodes.js";
import type { Approvals } from "../../services/plugins/approvals.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import type { Storage } from "../../services/ports/storage.js";
import type { Timekeeper } from "../../services/ports/timekeeper.js";
import { onBehalfOf } from "../bridge/host-work.js";
import { Link } from "./link.js";
import { makePairings } from "./pairings.js";
import { makePolicyRunner } from "./policies.js";
import type { SharedLinks } from "./shared-links.js";

export type EngineNeeds =
  | Activity
  | Approvals
  | GatewayEvents
  | HostConfig
  | PluginCatalog
  | Plugins
  | Replicas
  | Reporter
  | Storage
  | Timekeeper;

/** How soon a node's tools follow a change to its pairing that this gateway was not told of. Calls follow it at once. */
const REFRESH_MS = 30_000;

export const makeEngine: Effect.Effect<NodeEngine, never, EngineNeeds | Scope.Scope> = Effect.gen(function* () {
  const catalog = yield* PluginCatalog;
  const config = yield* HostConfig;
  const events = yield* GatewayEvents;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const scope = yield* Effect.scope;
  const runExit = Runtime.runPromiseExit(yield* Effect.runtime<never>());
  const links = new Map<string, Link>();
  const { all, known, absent, refresh, arrive, approve, reject, remove, rename } = yield* makePairings(links);
  const throughPolicy = yield* makePolicyRunner;
  const shared: SharedLinks | undefined = (yield* Replicas).isShared
    ? yield* (yield* Effect.promise(() => import("./shared-links.js"))).shareLinks(links, refresh)
    : undefined;
  const inStep = shared?.inStep ?? Effect.void;

  /** It finds the node wherever that is connected, and every replica knows of the change by its end. */
  const everywhere = <A, E>(change: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.zipLeft(Effect.zipRight(inStep, change), inStep);

  const say = (message: string, level: "info" | "warn" = "info"): void =>
    reporter.log({ level, source: "nodes", message });

  const objection = (command: string, platform: string) =>
    objectionTo(command, platform, marksOf(plugins.current().registry, command), config.settings.gateway?.nodes);

  const view = (record: NodeRecord): NodeView => {
    const link = links.get(record.nodeId);
    const takesTools = config.settings.gateway?.nodes?.pluginTools?.enabled !== false;
    const presence = link && { ...link, tools: takesTools ? link.tools : [] };
    return viewOf(record, presence, objection);
  };

  const loading = yield* Effect.makeSemaphore(1);
  const waitingPlugins = () =>
    catalog.plugins.filter(({ id, enablement }) => enablement.enabled && !plugins.tried().has(id));
  const loadNext = Effect.suspend(() => Effect.forEach(waitingPlugins().slice(0, 1), plugins.load));

  /** No manifest says which plugin has an invoke policy, so none may still be waiting when a node is called. */
  const pluginsReady = Effect.gen(function* () {
    for (const _plugin of waitingPlugins()) yield* onBehalfOf(scope, loading.withPermits(1)(loadNext));
    yield* Effect.catchTag(plugins.ensure({ for: "startup" }), "RequiredPluginError", ({ code, message, fix }) =>
      unavailable(code, message, fix),
    );
  });

  const reasonToRefuse = (link: Link, command: string): NodeError | undefined => {
    const { platform, commands } = link.granted;
    const details = { command, nodeCommandDispatched: false };
    const shown = JSON.stringify(command);
    if (!link.declared.commands.includes(command)) {
      const message = `The node ${link.name} does not offer ${shown}.`;
      return refused("node_command_refused", message, 'See "chela nodes describe" for its commands.', details);
    }
    if (!commands.includes(command)) {
      const { pending } = link.record;
      const fix = pending
        ? `Run "chela nodes approve ${pending.requestId}".`
        : "Restart the node, so that it asks again.";
      return refused("node_not_approved", `The node ${link.name} is not approved for ${shown}.`, fix, details);
    }
    const { reason, fix = "", code } = objection(command, platform) ?? {};
    return reason
      ? refused("node_command_refused", `The command ${shown} ${reason}.`, fix, { ...details, code })
      : undefined;
  };

  const clear = (link: Link, command: string): Effect.Effect<void, NodeFailure> =>
    Effect.flatMap(refresh(link), () => reasonToRefuse(link, command) ?? Effect.void);

  const invoke: NodeEngine["invoke"] = Effect.fnUntraced(function* (call, caller, stream) {
    const { nodeId, command } = call;
    if (!holdsScope(caller.scopes, scopeToCall(command))) return yield* lacksScope(scopeToCall(command));
    if (!links.has(nodeId)) yield* inStep;
    const link = links.get(nodeId) ?? (yield* absent(nodeId));
    yield* pluginsReady;
    yield* clear(link, command);
    const policy = policyFor(plugins.current().registry, command);
    // Its plugin's services are stopped just now. That plugin's own calls cannot wait, since the handover waits for them.
    const handover = policy && policy.owner.id !== caller.pluginId && plugins.handover(policy.owner.id);
    if (handover) {
      yield* handover;
      return yield* invoke(call, caller, stream);
    }
    // A policy may have waited long for an approver, and the rules may have changed meanwhile.
    const forward = (changed: NodeCall) => Effect.zipRight(clear(link, command), link.ask(changed, stream));
    const answer = yield* policy ? throughPolicy(policy, link, call, caller, forward) : link.ask(call, stream);
    return { ok: true as const, nodeId, command, ...answer };
  });

  const lineOf = (link: Link): NodeLine => ({
    result: (result) => link.result(result) || !!shared?.relay(link, { result }),
    progress: (progress) => link.progress(progress) || !!shared?.relay(link, { progress }),
    publishTools: (given) => {
      link.tools = readDescriptors(given, link.declared.commands);
      shared?.show(link);
      const dropped = given.length - link.tools.length;
      const why = `malformed, named twice, for an undeclared command, or past ${MAX_TOOLS}`;
      if (dropped > 0) say(`Left out ${counted(dropped, "tool")} of the node ${link.name}: ${why}.`, "warn");
      return view(link.record).nodePluginTools;
    },
    event: (event) => {
      if (!link.record.approved) return "not_paired";
      if (bytesIn(event.payloadJSON || toJson(event.payload)) > MAX_EVENT_BYTES) return "invalid_payload";
      const { payload } = payloadOf(event);
      if (nestsDeeperThan(payload, MAX_ARGUMENT_DEPTH)) return "invalid_payload";
      const told = { nodeId: link.record.nodeId, event: event.event, payload };
      events.publish({ event: "node.event", payload: told, scope: "operator.write" });
      return undefined;
    },
  });

  const connect = (socket: NodeSocket, record: NodeRecord): Link => {
    const link = new Link(socket, record, reporter.redact);
    links.get(record.nodeId)?.socket.close(REPLACED, "another connection has this node's key");
    links.set(record.nodeId, link);
    shared?.show(link);
    socket.welcome(lineOf(link));
    const { pending } = record;
    const waits = pending ? ` It waits for: chela nodes approve ${pending.requestId}` : "";
    say(`The node ${link.name} has connected.${waits}`);
    return link;
  };

  const disconnect = (link: Link): void => {
    if (links.get(link.record.nodeId) === link) links.delete(link.record.nodeId);
    shared?.hide(link);
    link.end();
    say(`The node ${link.name} has disconnected.`);
  };

  return {
    approve: (requestId, scopes) => everywhere(approve(requestId, scopes)),
    reject: (requestId) => everywhere(reject(requestId)),
    remove: (nodeId) => everywhere(remove(nodeId)),
    rename: (nodeId, name) => everywhere(rename(nodeId, name)),
    invoke,

    serve: (socket) =>
      Effect.flatMap(Effect.zipRight(pluginsReady, arrive(socket.declaration)), (record) =>
        Effect.acquireUseRelease(
          Effect.sync(() => connect(socket, record)),
          (link) => Effect.forever(Effect.zipRight(Effect.ignore(refresh(link)), Effect.sleep(REFRESH_MS))),
          (link) => Effect.sync(() => disconnect(link)),
        ),
      ),

    list: Effect.map(Effect.zipRight(inStep, known), (records) =>
      records.map(view).sort((a, b) => Number(b.connected) - Number(a.connected)),
    ),

    pairings: Effect.map(all, (records) => ({
      pending: records.flatMap((record) => requestOf(record) ?? []).sort((a, b) => b.ts - a.ts),
      paired: records.flatMap((record) => pairedOf(record) ?? []),
    })),

    tools: () => {
      const offers = [...links.values()]
        .map(({ record }) => view(record))
        .flatMap(({ nodeId, displayName, nodePluginTools }) =>
          nodePluginTools.map((descriptor) => ({ nodeId, displayName, descriptor })),
        );
      return named(offers).map(({ name, nodeId, descriptor }) => ({
        name,
        descriptor,
        call: async (args, sessionKey, caller, signal) => {
          const call = { nodeId, command: descriptor.command, params: paramsFor(descriptor, args), sessionKey };
          const work = invoke({ ...call, idempotencyKey: caller.toolCallId }, caller);
          const exit = await runExit(Effect.interruptible(work), { signal });
          if (exit._tag === "Success") return exit.value.payload;
          signal?.throwIfAborted();
          throw Cause.squash(exit.cause);
        },
      }));
    },
  };
});
