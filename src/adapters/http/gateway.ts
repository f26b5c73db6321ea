import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import { type GatewayOptions, type Listener, planListener } from "../../domain/config/listener.js";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { formatPath, isText } from "../../domain/data.js";
import { ConfigError, GatewayError } from "../../domain/errors.js";
import { Activity } from "../../services/activity.js";
import { Environment } from "../../services/environment.js";
import { HostConfig } from "../../services/host-config.js";
import { Reporter } from "../../services/reporter.js";
import { Secrets } from "../../services/secrets.js";
import type { Tools } from "../../services/tools.js";
import { type Authorizer, bearerAuth, localOnly } from "./auth.js";
import { makeCloser } from "./closing.js";
import { sendJson, sendRefusal, sendText } from "./replies.js";
import { makeToolsInvoke } from "./tools-invoke.js";

export type { GatewayOptions };

export interface Gateway {
  readonly port: number;
  readonly url: string;
}

/** How long a client may take to send a request. It does not limit the tool. */
const REQUEST_TIMEOUT_MS = 30_000;

interface Route {
  readonly methods: ReadonlyArray<string>;
  /** It needs no token. */
  readonly open?: true;
  readonly handle: (request: IncomingMessage, response: ServerResponse) => void;
}

const authorizerFor = ({ secret }: Listener): Effect.Effect<Authorizer, ConfigError, HostConfig | Reporter | Secrets> =>
  Effect.gen(function* () {
    if (!secret) return localOnly;
    const config = yield* HostConfig;
    const key = formatPath(secret.path ?? []);
    const refuse = (message: string, fix: string): ConfigError =>
      ConfigError.from({
        code: "gateway_auth_missing",
        message,
        fix,
        location: secret.path && config.locate(secret.path),
      });
    // Left as it is, the reference itself would be the secret.
    const unset = config.unresolved.find(({ path }) => formatPath(path) === key)?.variable;
    if (unset)
      return yield* refuse(`${key} refers to the variable ${unset}, which is unset or empty.`, `Set ${unset}.`);
    const ref = asSecretRef(secret.value);
    const value = ref ? yield* (yield* Secrets).resolve(ref, config.settings.secrets) : secret.value;
    if (!isText(value))
      return yield* refuse(`${key || "The secret"} is blank, or is neither a string nor a SecretRef.`, "Correct it.");
    (yield* Reporter).conceal(value.trim());
    return bearerAuth(value);
  });

const healthRoutes = (uptimeMs: () => number): ReadonlyArray<readonly [string, Route]> =>
  Object.entries({
    "/health": () => ({ ok: true, status: "live" }),
    "/ready": () => ({ ready: true, failing: [], uptimeMs: uptimeMs() }),
    "/startup": () => ({ ok: true, status: "started", version: PLUGIN_API_VERSION, uptimeMs: uptimeMs() }),
  }).flatMap(([path, body]) => {
    const route: Route = {
      methods: ["GET", "HEAD"],
      open: true,
      handle: (_request, response) => sendJson(response, 200, JSON.stringify(body())),
    };
    return [[path, route] as const, [`${path}z`, route] as const];
  });

const listen = (server: Server, { host, port }: Listener): Effect.Effect<number, GatewayError> =>
  Effect.async((resume) => {
    server.on("error", ({ code }: NodeJS.ErrnoException) => {
      const message = `The gateway cannot listen on ${host}:${port}: ${code === "EADDRINUSE" ? "the port is in use" : code}.`;
      resume(
        new GatewayError({
          code: "gateway_listen_failed",
          message,
          fix: "Choose another --port, or correct gateway.bind.",
        }),
      );
    });
    server.listen(port, host, () => resume(Effect.succeed((server.address() as AddressInfo).port)));
  });

/** Serves the host over HTTP until the scope closes. Plugins are loaded by then, so an open port means a ready host. */
export const serveGateway = (
  options: GatewayOptions = {},
): Effect.Effect<
  Gateway,
  ConfigError | GatewayError,
  Activity | Environment | HostConfig | Reporter | Secrets | Tools | Scope.Scope
> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const clock = yield* Effect.clock;
    if (config.unenforceable[0]) return yield* ConfigError.from(config.unenforceable[0]);
    const listener = yield* Either.mapLeft(
      planListener(config.settings, options, (yield* Environment).variables),
      ConfigError.from,
    );
    const authorized = yield* authorizerFor(listener);
    const began = clock.unsafeCurrentTimeMillis();
    const routes = new Map<string, Route>([
      ...healthRoutes(() => clock.unsafeCurrentTimeMillis() - began),
      ["/tools/invoke", { methods: ["POST"], handle: yield* makeToolsInvoke }],
    ]);

    const limits = {
      requestTimeout: REQUEST_TIMEOUT_MS,
      headersTimeout: REQUEST_TIMEOUT_MS,
      connectionsCheckingInterval: 5_000,
    };
    const server = createServer(limits, (request, response) => {
      const route = routes.get(request.url?.split("?", 1)[0] ?? "");
      if (!route) sendText(response, 404, "Not Found");
      else if (!route.methods.includes(request.method ?? "")) {
        sendText(response.setHeader("allow", route.methods.join(", ")), 405, "Method Not Allowed");
      } else if (route.open || authorized(request)) route.handle(request, response);
      else sendRefusal(response.setHeader("www-authenticate", "Bearer"), 401, "unauthorized", "Unauthorized");
    });
    const close = makeCloser(server, yield* Activity);
    const port = yield* Effect.acquireRelease(listen(server, listener), () => close);
    const host = listener.host === "0.0.0.0" || listener.host === "::" ? "127.0.0.1" : listener.host;
    return { port, url: `http://${host.includes(":") ? `[${host}]` : host}:${port}` };
  });
