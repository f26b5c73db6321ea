import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type {
  NodeDuplexChannel,
  NodeDuplexParams,
  NodeInvokeParams,
  NodesRuntime,
} from "../../domain/contract/nodes.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { jsonCopy, requestError } from "../../domain/gateway/methods.js";
import { NodeError, refused, unavailable } from "../../domain/nodes/errors.js";
import { Frames, MAX_MESSAGE_BYTES } from "../../domain/nodes/frames.js";
import type { NodeView } from "../../domain/nodes/view.js";
import { type Invoked, MAX_TIMEOUT_MS, type NodeCall } from "../../domain/nodes/wire.js";
import { registeredBy } from "../../domain/registrations/registry.js";
import { between, func, listOf, object, optional, type Shape, text, where } from "../../domain/shape.js";
import { checked } from "../../domain/subagents/requests.js";
import type { RemoteCall } from "../../services/gateway/local-gateway.js";
import type { RunningHost, UpperServices } from "../../services/host/running-host.js";
import { type NodeStream, Nodes } from "../../services/nodes/nodes.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { plainError } from "../bridge/plugin-call.js";

/** On whose behalf nodes are called: a plugin's `api.runtime`, or one of its services. */
export interface NodeUser {
  readonly pluginId: string;
  readonly host: RunningHost["Type"];
  readonly enter: <A>(run: () => A) => A;
  /** Done when its generation or its service ends. */
  readonly ended: Deferred.Deferred<void>;
  readonly mayChooseScopes?: boolean;
  readonly ownCommandsOnly?: boolean;
  /** Set in a plugin's CLI command, where the nodes are those of a gateway in another process. */
  readonly remote?: RemoteCall | undefined;
}

const CALL = {
  nodeId: text,
  command: text,
  timeoutMs: optional(between(0, MAX_TIMEOUT_MS)),
  idempotencyKey: optional(text),
  sessionKey: optional(text),
  signal: optional(where((value) => value instanceof AbortSignal, "must be an AbortSignal")),
  scopes: optional(listOf(text)),
};

const duplexShape = (least: number): Shape =>
  object({
    ...CALL,
    maxMessageBytes: optional(between(1, MAX_MESSAGE_BYTES)),
    maxOutstandingDeliveryBytes: optional(between(least, MAX_MESSAGE_BYTES)),
    assertCurrent: optional(func),
  });

const check = (name: string, shape: Shape, params: unknown): void =>
  Either.getOrThrowWith(checked(`nodes.${name}`, shape, params), plainError);

/** The error that a client of the gateway would get. */
const asRequestError = (failure: Problem): Error => {
  const { status = "UNAVAILABLE", details = {} } = failure instanceof NodeError ? failure : {};
  const { code, message, fix } = failure;
  return requestError({ ok: false, error: { code: status, message, details: { ...details, problem: { code, fix } } } });
};

const forPlugin = (thrown: unknown): unknown => (thrown instanceof NodeError ? asRequestError(thrown) : thrown);

const closedError = (why: string): Error => asRequestError(unavailable("node_cancelled", why, "Make a new call."));

const STOPPED = unavailable("node_cancelled", "The plugin, or its service, has stopped.", "End its work in stop().");

const inHost = async <A>(
  { host, ended }: NodeUser,
  work: Effect.Effect<A, Problem, UpperServices>,
  signal?: AbortSignal,
): Promise<A> => {
  const guarded = Effect.flatMap(Deferred.isDone(ended), (hasEnded) =>
    hasEnded ? STOPPED : Effect.raceFirst(work, Effect.zipRight(Deferred.await(ended), STOPPED)),
  );
  return Either.getOrThrowWith(await host.call(Effect.either(guarded), signal), asRequestError);
};

const engine = Effect.flatMap(Nodes, (nodes) => nodes.engine);

const callOf = ({ nodeId, command, params, timeoutMs, idempotencyKey, sessionKey }: NodeInvokeParams): NodeCall => ({
  nodeId: nodeId.trim(),
  command: command.trim(),
  params,
  timeoutMs: timeoutMs ?? undefined,
  idempotencyKey: idempotencyKey ?? crypto.randomUUID(),
  sessionKey: sessionKey ?? undefined,
});

const scopesOf = ({ mayChooseScopes }: NodeUser, { scopes }: NodeInvokeParams): ReadonlyArray<string> =>
  mayChooseScopes && scopes ? scopes : ["operator.write"];

const invoking = (user: NodeUser, params: NodeInvokeParams, stream?: NodeStream) =>
  Effect.gen(function* () {
    const call = callOf(params);
    const { registry } = (yield* Plugins).current();
    const isOwn = registeredBy(registry, user.pluginId).some(
      ({ method, names }) => method.startsWith("registerNode") && names.includes(call.command),
    );
    if (user.ownCommandsOnly && !isOwn) {
      const message = `A service may call only its own plugin's commands, and ${JSON.stringify(call.command)} is not one.`;
      return yield* refused("node_command_refused", message, "Use api.runtime.nodes.");
    }
    return yield* (yield* engine).invoke(call, { scopes: scopesOf(user, params), pluginId: user.pluginId }, stream);
  });

export const list = async (user: NodeUser, params?: { connected?: boolean }): ReturnType<NodesRuntime["list"]> => {
  const nodes = user.remote
    ? ((await user.remote("node.list", {}, { scopes: ["operator.read"] })) as { nodes: NodeView[] }).nodes
    : await inHost(
        user,
        Effect.flatMap(engine, (found) => found.list),
      );
  const chosen = nodes.filter(({ connected }) => connected || !params?.connected);
  return jsonCopy({ nodes: chosen.map((node) => ({ ...node, invocableCommands: node.commands })) }) as never;
};

export const invoke = async (user: NodeUser, params: NodeInvokeParams): Promise<unknown> => {
  check("invoke", object(CALL), params);
  const signal = params.signal ?? undefined;
  return user.remote
    ? user.remote("node.invoke", callOf(params), { scopes: scopesOf(user, params), signal })
    : inHost(user, invoking(user, params), signal);
};

/** Resolves once the node's command listens. */
export const openDuplex = async (user: NodeUser, params: NodeDuplexParams): Promise<NodeDuplexChannel> => {
  check("openDuplex", duplexShape(params?.maxMessageBytes ?? MAX_MESSAGE_BYTES), params);
  if (user.remote) {
    const fix = "Open it from a tool, a method or a service, or use invoke().";
    throw plainError({ code: "runtime_call_refused", message: "openDuplex works only inside a gateway.", fix });
  }
  const stop = new AbortController();
  let input: ((payloadJSON: string) => Promise<void>) | undefined;
  let onReady = (): void => {};
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  const frames = new Frames({
    maxMessageBytes: params.maxMessageBytes ?? undefined,
    maxOutstandingBytes: params.maxOutstandingDeliveryBytes ?? undefined,
    write: async (frame) => {
      params.assertCurrent?.();
      await input?.(frame);
    },
    onReady,
    onFault: (error) => stop.abort(forPlugin(error)),
  });
  const stream: NodeStream = {
    open: (send) => {
      if (input) throw new Error("A duplex call reaches its node once.");
      params.assertCurrent?.();
      input = send;
    },
    onChunk: (chunk) => {
      try {
        params.assertCurrent?.();
        frames.receive(chunk);
      } catch (thrown) {
        stop.abort(thrown);
      }
    },
  };
  const delivered = (result: Invoked) =>
    Effect.as(
      Effect.promise(() => frames.settled().catch(() => {})),
      result,
    );
  const signal = params.signal ? AbortSignal.any([stop.signal, params.signal]) : stop.signal;
  const closed = inHost(user, Effect.flatMap(invoking(user, params, stream), delivered), signal);
  const over = closed.then(() => closedError("The channel is closed.")).catch((error: unknown) => error);
  void over.then((error) => frames.close(error));

  const neverReady = closed.then(() => {
    throw closedError(`${params.command} ended without listening for frames.`);
  });
  await Promise.race([ready, neverReady]);
  return {
    closed,
    send: (message) => frames.send(message).catch((thrown: unknown) => Promise.reject(forPlugin(thrown))),
    onMessage: (listener) => frames.listen((message) => user.enter(() => listener(message))),
    close: () => {
      const error = closedError("The channel was closed by its caller.");
      frames.close(error);
      stop.abort(error);
    },
  };
};
