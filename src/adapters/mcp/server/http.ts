import type { IncomingMessage, ServerResponse } from "node:http";
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { GatewayOptions } from "../../../domain/config/listener.js";
import type { ConfigError, GatewayError } from "../../../domain/errors.js";
import { withoutQuery } from "../../../domain/gateway/paths.js";
import { messageOf, plainLine } from "../../../domain/text.js";
import type { Caller } from "../../../domain/tools/call.js";
import type { HostServices, Ports } from "../../../services/all.js";
import { Activity } from "../../../services/host/activity.js";
import { Reporter } from "../../../services/host/reporter.js";
import type { Gatekeeper } from "../../http/endpoints.js";
import { bearerOf } from "../../http/gatekeeper.js";
import { withJsonBody } from "../../http/json-body.js";
import { openListener, type Router } from "../../http/listener.js";
import { markFinite } from "../../http/messages.js";
import {
  jsonReply,
  RETRY_SOON,
  type Reply,
  refusal,
  send,
  sendInstead,
  signInRefusal,
  statusReply,
  unavailable,
} from "../../http/replies.js";
import { makeHttpSessions } from "./http-sessions.js";
import { DEFAULT_MCP_PORT, MAX_SESSIONS } from "./limits.js";
import type { ToolServerNeeds } from "./tool-server.js";

const PATH = "/mcp";
const METHODS = ["GET", "POST", "DELETE"];

const rpcRefusal = (status: number, error: object, headers?: Reply["headers"]): Reply =>
  jsonReply(status, { jsonrpc: "2.0", id: null, error: { code: -32_000, ...error } }, headers);

const WRONG_PATH = refusal(404, "not_found", `MCP is served at ${PATH}.`);
const FOREIGN_PAGE = refusal(403, "forbidden", "This origin is not in gateway.controlUi.allowedOrigins.");
const NO_SESSION = rpcRefusal(400, { message: "Send initialize first, and then the Mcp-Session-Id that it gives." });
const ENDED_SESSION = rpcRefusal(404, { code: -32_001, message: "Session not found. Send initialize again." });
const NO_ROOM = rpcRefusal(
  503,
  { message: `All ${MAX_SESSIONS} sessions are in use. Close some clients.`, data: { code: "mcp_session_limit" } },
  RETRY_SOON,
);

const makeRouter = (
  gatekeeper: Gatekeeper,
  caller: Caller,
): Effect.Effect<Router, never, ToolServerNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const { log } = yield* Reporter;
    const sessions = yield* makeHttpSessions({ ...caller, overGateway: true });

    /** Every request signs in. A session's id alone opens nothing. */
    const refusalOf = (request: IncomingMessage): Reply | undefined => {
      if (withoutQuery(request.url ?? "") !== PATH) return WRONG_PATH;
      if (!METHODS.includes(request.method ?? "")) return statusReply(405, { allow: METHODS.join(", ") });
      if (!gatekeeper.allowsOrigin(request)) return FOREIGN_PAGE;
      const signIn = gatekeeper.signIn(request, bearerOf(request));
      return signIn.ok ? undefined : signInRefusal(signIn);
    };

    const route = async (request: IncomingMessage, response: ServerResponse, body?: unknown): Promise<void> => {
      const id = request.headers["mcp-session-id"];
      if (id !== undefined) {
        const transport = sessions.resume(String(id), response);
        return transport ? transport.handleRequest(request, response, body) : send(response, ENDED_SESSION);
      }
      if (!isInitializeRequest(body)) return send(response, NO_SESSION);
      const closing = activity.refusal();
      if (closing) return send(response, unavailable(closing));
      const transport = await sessions.begin(response);
      return transport ? transport.handleRequest(request, response, body) : send(response, NO_ROOM);
    };

    return {
      request: (request, response) => {
        const serve = (body?: unknown): void =>
          void route(request, response, body).catch((thrown) => {
            log({ level: "error", source: "mcp", message: plainLine(`A request failed: ${messageOf(thrown)}`) });
            sendInstead(response, statusReply(500));
          });
        const refused = refusalOf(request);
        if (refused) send(response, refused);
        else if (request.method !== "POST") serve();
        else {
          markFinite(response);
          withJsonBody(request, response, serve);
        }
      },
    };
  });

/** Serves streamable HTTP under the gateway's access rules, on a port of its own, until the scope closes. */
export const serveHttp = (
  options: GatewayOptions,
  caller: Caller,
): Effect.Effect<{ readonly url: string }, ConfigError | GatewayError, HostServices | Ports | Scope.Scope> =>
  Effect.map(
    openListener({ ...options, port: options.port ?? DEFAULT_MCP_PORT }, (gatekeeper) =>
      makeRouter(gatekeeper, caller),
    ),
    ({ url }) => ({ url: url + PATH }),
  );
