import { setImmediate as nextTurn } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  type CallToolResult,
  ElicitResultSchema,
  ErrorCode,
  ListToolsRequestSchema,
  type RequestId,
  type ServerNotification,
  type ServerRequest,
} from "@modelcontextprotocol/sdk/types.js";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import * as Runtime from "effect/Runtime";
import type * as Scope from "effect/Scope";
import { resolveSession } from "../../../domain/config/agents.js";
import type { AgentToolUpdateCallback } from "../../../domain/contract/tools.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { registered } from "../../../domain/registrations/registry.js";
import { plainLine } from "../../../domain/text.js";
import type { Caller } from "../../../domain/tools/call.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Lifecycle } from "../../../services/host/lifecycle.js";
import { Reloads } from "../../../services/host/reloads.js";
import { Reporter } from "../../../services/host/reporter.js";
import { McpConnections } from "../../../services/mcp/mcp-connections.js";
import { Approvals } from "../../../services/plugins/approvals.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { Tools } from "../../../services/plugins/tools.js";
import { nativeRequire } from "../../loader/installation.js";
import { PROCESS_MARK } from "../process-mark.js";
import { type Elicit, withClientApproval } from "./elicitation.js";
import { MAX_PROGRESS_CHARS } from "./limits.js";
import { toMcpFailure, toMcpResult, toMcpTool } from "./shapes.js";

type Exchange = RequestHandlerExtra<ServerRequest, ServerNotification>;

export type ToolServerNeeds =
  Activity | Approvals | HostConfig | Lifecycle | McpConnections | Plugins | Reloads | Reporter | Tools;

interface Peer {
  /** Ends once the client can send no more, though it may still read. */
  readonly gone?: Effect.Effect<void>;
  /** A request that the client has cancelled gets no answer, so whatever waits for one can be let go. */
  readonly onCancelled?: (id: RequestId) => void;
}

/** How long a closing server waits for answers that are all but ready. A drain is the host's business. */
const FLUSH_MS = 1_000;

/** An approval has its own deadline, and the SDK's default would cut it short. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** The SDK's own error class puts its code into the message, and its client then does so again. */
const protocolError = (rpcCode: ErrorCode, { code, message, fix }: Problem): Error =>
  Object.assign(new Error(`${message} [${code}]`), { code: rpcCode, data: { code, fix } });

/** What this caller is told. As at the gateway, the network learns neither why a tool threw nor why one is hidden. */
const toldTo = ({ overGateway }: Caller, { code, message, fix }: Problem): Problem => {
  if (code === "tool_approval_required") {
    return {
      code,
      message: `The call needs approval, and this MCP client cannot ask for it: ${message}`,
      fix: 'Use a client that supports elicitation, or run "chela tools invoke" at a terminal.',
    };
  }
  if (overGateway && code === "tool_failed") return { code, message: "The tool failed.", fix: "See the server's log." };
  if (overGateway && code === "tool_not_found") return { code, message, fix: "The tool list shows what is offered." };
  return { code, message, fix };
};

/**
 * An MCP server over `Tools` for one caller, until the scope closes. Without a session key, the caller gets one of its
 * own, whose connections to MCP servers end with it. Of all that the client sends, only a tool's name, its arguments and
 * answers to approvals reach the host.
 */
export const serveTools = (
  transport: Transport,
  given: Caller,
  { gone = Effect.never, onCancelled }: Peer = {},
): Effect.Effect<void, never, ToolServerNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const approvals = yield* Approvals;
    const config = yield* HostConfig;
    const lifecycle = yield* Lifecycle;
    const mcp = yield* McpConnections;
    const plugins = yield* Plugins;
    const reloads = yield* Reloads;
    const { log } = yield* Reporter;
    const tools = yield* Tools;
    const runExit = Runtime.runPromiseExit(yield* Effect.runtime<never>());
    const shared = given.sessionKey?.trim();
    const asked = { agentId: given.agentId, sessionKey: shared || `mcp:${crypto.randomUUID()}` };
    // Settled once, so that a reload cannot move the session. If its agent is gone, each call says so.
    const { sessionKey } = Either.getOrElse(resolveSession(config.roster, asked), () => asked);
    const caller: Caller = { ...given, sessionKey };
    const { version } = nativeRequire("../../../package.json") as { version: string };
    const capabilities = { tools: { listChanged: true }, experimental: { [PROCESS_MARK]: {} } };
    const server = new Server({ name: "chela", version }, { capabilities });
    const answering = new Set<Promise<unknown>>();
    /** Whether each tool, as last listed, has promised structured results. */
    let structured = new Map<string, boolean>();

    const noteFault = ({ message }: Error): void => log({ level: "debug", source: "mcp", message: plainLine(message) });

    const list = Effect.map(tools.list(caller), (infos) => {
      const listed = infos.map(toMcpTool);
      structured = new Map(listed.map(({ name, outputSchema }) => [name, outputSchema !== undefined]));
      return { tools: listed };
    });

    const progressOf = ({ _meta, sendNotification }: Exchange): AgentToolUpdateCallback | undefined => {
      const progressToken = _meta?.progressToken;
      if (progressToken === undefined) return undefined;
      let progress = 0;
      return ({ content }) => {
        progress += 1;
        // A partial result has not passed middleware, which may be there to hide what it says.
        const filtered = registered(plugins.current().registry, "registerAgentToolResultMiddleware").length > 0;
        const text = filtered ? "" : content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
        const params = { progressToken, progress, ...(text && { message: text.slice(0, MAX_PROGRESS_CHARS) }) };
        sendNotification({ method: "notifications/progress", params }).catch(noteFault);
      };
    };

    const call = ({ name, arguments: args }: CallToolRequest["params"], exchange: Exchange) =>
      Effect.gen(function* () {
        // A guard may get its rules from a service.
        yield* lifecycle.started;
        if (!structured.has(name)) yield* Effect.ignore(list);
        const promised = structured.get(name) === true;
        const toolCallId = `mcp-${crypto.randomUUID()}`;
        const canAsk = server.getClientCapabilities()?.elicitation?.form !== undefined;
        const onUpdate = progressOf(exchange);
        const invoke = tools.invoke(name, args, { ...caller, toolCallId, approvals: canAsk, onUpdate });
        const elicit: Elicit = (request, signal) =>
          exchange.sendRequest(request, ElicitResultSchema, { signal, timeout: NO_TIMEOUT_MS });
        const result = yield* canAsk ? withClientApproval(approvals, { toolCallId, elicit, gone }, invoke) : invoke;
        return toMcpResult(name, result, promised);
      }).pipe(
        activity.admit,
        Effect.catchAll((error): Effect.Effect<CallToolResult, Error> => {
          const problem = toldTo(caller, error);
          return problem.code === "tool_not_found"
            ? Effect.fail(protocolError(ErrorCode.InvalidParams, problem))
            : Effect.succeed(toMcpFailure(problem));
        }),
      );

    const answer = async <A>(work: Effect.Effect<A, Error>, { signal, requestId }: Exchange): Promise<A> => {
      const running = runExit(Effect.interruptible(signal.aborted ? Effect.interrupt : work), { signal });
      answering.add(running);
      const exit = await running;
      answering.delete(running);
      if (signal.aborted) onCancelled?.(requestId);
      if (Exit.isSuccess(exit)) return exit.value;
      if (Cause.isFailType(exit.cause)) throw exit.cause.error;
      if (!signal.aborted)
        log({ level: "error", source: "mcp", message: `A request failed: ${Cause.pretty(exit.cause)}` });
      throw new Error("The request failed. See the server's log.");
    };

    server.onerror = noteFault;
    server.setRequestHandler(ListToolsRequestSchema, (_request, exchange) =>
      answer(
        Effect.mapError(list, (error) => protocolError(ErrorCode.InternalError, error)),
        exchange,
      ),
    );
    server.setRequestHandler(CallToolRequestSchema, ({ params }, exchange) => answer(call(params, exchange), exchange));

    const unsubscribe = reloads.subscribe(() => {
      structured = new Map();
      if (server.getClientVersion()) server.sendToolListChanged().catch(noteFault);
    });
    yield* Effect.addFinalizer(() =>
      Effect.gen(function* () {
        unsubscribe();
        const answered = Effect.promise(() => Promise.all(answering).then(() => nextTurn()));
        const flush = Effect.timeoutOption(Effect.interruptible(answered), FLUSH_MS);
        if (activity.refusal()) yield* flush;
        // This aborts the calls that are left.
        yield* Effect.promise(() => server.close());
        if (shared) return;
        // A request that still waited for a connection would open another.
        yield* flush;
        yield* mcp.endSession(sessionKey);
      }),
    );
    yield* Effect.promise(() => server.connect(transport));
  });
