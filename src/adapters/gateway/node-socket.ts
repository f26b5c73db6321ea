import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import type * as Schema from "effect/Schema";
import { type MethodRequest, NODE_METHODS } from "../../domain/gateway/methods.js";
import { type Declaration, namesIn } from "../../domain/nodes/pairing.js";
import { platformOf } from "../../domain/nodes/policy.js";
import { InvokeProgress, InvokeResult, NodeEvent, ToolsUpdate } from "../../domain/nodes/wire.js";
import { plainLine } from "../../domain/text.js";
import { Reporter } from "../../services/host/reporter.js";
import { type NodeLine, Nodes } from "../../services/nodes/nodes.js";
import type { OperationError } from "../rpc/operation-error.js";
import { asOperationError, invalidRequest, readParams, refusal } from "../rpc/refusals.js";
import type { Connection } from "./connection.js";
import { errorResponse, idOf, REQUEST_FORM, readRequest, response } from "./frames.js";
import type { NodeGreeting } from "./handshake.js";

type Reply = Either.Either<object, OperationError>;

const shown = (text: string): string => plainLine(text).slice(0, 128);

export const declarationOf = ({ nodeId, client, caps, commands }: NodeGreeting, remoteIp: string): Declaration => ({
  nodeId,
  profile: {
    displayName: shown(client.displayName ?? "") || undefined,
    version: shown(client.version),
    clientId: client.id,
    clientMode: client.mode,
    deviceFamily: client.deviceFamily && shown(client.deviceFamily),
    modelIdentifier: client.modelIdentifier && shown(client.modelIdentifier),
    remoteIp,
  },
  surface: { platform: platformOf(client.platform), caps: namesIn(caps), commands: namesIn(commands) },
});

const answer = (line: NodeLine, nodeId: string, { method, params }: MethodRequest): Reply => {
  const read = <A, I>(schema: Schema.Schema<A, I>) => readParams(method, schema, params);
  const ofCall = <A extends { nodeId: string }, I>(schema: Schema.Schema<A, I>, take: (told: A) => boolean): Reply =>
    Either.flatMap(read(schema), (told) =>
      told.nodeId === nodeId
        ? Either.right({ ok: true, ignored: !take(told) })
        : Either.left(invalidRequest("nodeId is not this node's.", "Answer only the calls that were sent to it.")),
    );
  switch (method) {
    case "node.invoke.result":
      return ofCall(InvokeResult, line.result);
    case "node.invoke.progress":
      return ofCall(InvokeProgress, line.progress);
    case "node.pluginTools.update":
      return Either.map(read(ToolsUpdate), ({ tools }) => ({ nodeId, tools: line.publishTools(tools) }));
    case "node.event":
      return Either.map(read(NodeEvent), (event) => {
        const reason = line.event(event);
        return { ok: true, event: event.event, handled: !reason, reason };
      });
    default: {
      const fix = `A node may call ${NODE_METHODS.join(", ")}.`;
      // By these words OpenClaw's node host knows a gateway that lacks a feature, and stops asking for it.
      return Either.left(
        method.startsWith("node.") && method.endsWith(".update")
          ? refusal("INVALID_REQUEST", { code: "method_not_found", message: `unknown method: ${method}`, fix })
          : refusal("FORBIDDEN", { code: "role_refused", message: `A node may not call ${method}.`, fix }),
      );
    }
  }
};

type ServeNode = (connection: Connection, declaration: Declaration, connectId: string, hello: object) => void;

/** Serves a socket that has signed in as a node. It never reaches the dispatcher, and subscribes to no event. */
export const makeNodeServer: Effect.Effect<ServeNode, never, Nodes | Reporter> = Effect.gen(function* () {
  const { engine } = yield* Nodes;
  const reporter = yield* Reporter;
  const clock = yield* Effect.clock;
  const runFork = Runtime.runFork(yield* Effect.runtime<never>());

  return (connection, declaration, connectId, hello) => {
    const send = (event: string, payload: unknown): Promise<void> =>
      new Promise((written) => connection.send({ type: "event", event, payload }, written));

    const welcome = (line: NodeLine): void => {
      connection.onTick = () => void send("tick", { ts: clock.unsafeCurrentTimeMillis() });
      connection.onFrame = (frame) => {
        const request = readRequest(frame);
        const reply: Reply = request
          ? answer(line, declaration.nodeId, request)
          : Either.left(invalidRequest("invalid request frame", `Send JSON such as ${REQUEST_FORM}.`));
        const id = idOf(frame);
        connection.send(
          Either.isLeft(reply) ? errorResponse(id, reply.left) : response(id, { ok: true, payload: reply.right }),
        );
      };
      connection.send(response(connectId, { ok: true, payload: hello }));
    };

    connection.onFrame = () => connection.close(1008, "a request came before the answer to connect");
    const socket = { declaration, welcome, send, close: connection.close.bind(connection) };
    const served = Effect.flatMap(engine, ({ serve }) => serve(socket)).pipe(
      Effect.catchAll((failure) =>
        Effect.sync(() => {
          connection.send(errorResponse(connectId, asOperationError(failure)));
          connection.close(1013, failure.message);
        }),
      ),
      Effect.catchAllDefect((defect) =>
        Effect.sync(() => {
          reporter.log({ level: "error", source: "nodes", message: Cause.pretty(Cause.die(defect)) });
          connection.close(1011, "the node could not be served");
        }),
      ),
    );
    let fiber: ReturnType<typeof runFork> | undefined;
    connection.onEnd(() => fiber?.unsafeInterruptAsFork(fiber.id()));
    fiber = runFork(Effect.interruptible(served));
  };
});
