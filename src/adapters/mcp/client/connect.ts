import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { mcpClientCodes } from "../../../domain/diagnostics/codes/mcp-client.js";
import { McpError } from "../../../domain/mcp/errors.js";
import type { Endpoint } from "../../../domain/mcp/server.js";
import type { ConnectOptions, McpClient } from "../../../services/ports/mcp-clients.js";
import { CLIENT, Connection } from "./connection.js";
import { httpChannel } from "./http.js";
import { Failure, type Link, type LinkEvents } from "./link.js";
import { sseLink } from "./sse.js";
import { stdioLink, type Variables } from "./stdio.js";
import { streamableHttpLink } from "./streamable-http.js";

/** How a server of the older transport answers the first POST. */
const OLDER_SERVER_STATUSES: ReadonlyArray<number | undefined> = [400, 404, 405];

const USER_AGENT = `${CLIENT.name}/${CLIENT.version}`;

const whileConnecting = (why: Failure): Failure =>
  why.code === "mcp_unauthorized" || why.code === "mcp_server_loop"
    ? why
    : new Failure("mcp_connect_failed", why.message);

export const connect = (
  endpoint: Endpoint,
  options: ConnectOptions,
  variables: Variables,
): Effect.Effect<McpClient, McpError, Scope.Scope> => {
  const { serverName, connectionTimeoutMs, requestTimeoutMs } = options;

  const errorOf = ({ code, message }: Failure): McpError =>
    new McpError({
      code,
      serverName,
      message: `The MCP server ${JSON.stringify(serverName)} ${message}${/[.!?…]$/.test(message) ? "" : "."}`,
      fix: mcpClientCodes[code][1],
    });

  const within = <A, R>(ms: number, what: string, work: Effect.Effect<A, Failure, R>): Effect.Effect<A, McpError, R> =>
    Effect.mapError(
      Effect.timeoutFail(work, {
        duration: ms,
        onTimeout: () => new Failure("mcp_timeout", `did not answer ${what} within ${ms} ms`),
      }),
      errorOf,
    );

  /** A failed attempt is cleared away at once, and not only with the scope. */
  const attempt = (makeLink: (events: LinkEvents) => Link): Effect.Effect<Connection, Failure, Scope.Scope> =>
    Effect.acquireRelease(
      Effect.sync(() => new Connection(endpoint, options)),
      (connection) => connection.close,
    ).pipe(
      Effect.tap((connection) =>
        Effect.onError(
          connection.open(makeLink, (why) => options.onLost(errorOf(why))),
          () => connection.close,
        ),
      ),
    );

  const open = (): Effect.Effect<Connection, Failure, Scope.Scope> => {
    if (endpoint.transport === "stdio") return attempt((events) => stdioLink(endpoint, variables, events));
    const over = (link: typeof sseLink): ReturnType<typeof attempt> =>
      attempt((events) => link(httpChannel(endpoint, USER_AGENT, events), events));
    if (endpoint.transport !== "auto") return over(endpoint.transport === "sse" ? sseLink : streamableHttpLink);
    return Effect.catchIf(
      over(streamableHttpLink),
      ({ status }) => OLDER_SERVER_STATUSES.includes(status),
      (first) =>
        Effect.mapError(
          over(sseLink),
          ({ code, message }) => new Failure(code, `${first.message} over streamable HTTP, and over SSE it ${message}`),
        ),
    );
  };

  return Effect.map(
    within(connectionTimeoutMs, "the handshake", Effect.mapError(open(), whileConnecting)),
    (connection) => ({
      list: within(requestTimeoutMs, "tools/list", connection.list),
      request: (request, onProgress) =>
        within(requestTimeoutMs, request.method, connection.request(request, onProgress)),
    }),
  );
};
