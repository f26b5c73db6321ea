import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import {
  authorityOf,
  type GatewayOptions,
  isLoopback,
  type Listener,
  planListener,
} from "../../domain/config/listener.js";
import { ConfigError, GatewayError } from "../../domain/errors.js";
import type { HostServices, Ports } from "../../services/all.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { type Address, Lifecycle } from "../../services/host/lifecycle.js";
import { Environment } from "../../services/ports/environment.js";
import { type Closing, manageConnections, type RequestHandler, SERVER_OPTIONS } from "./connections.js";
import type { Gatekeeper } from "./endpoints.js";
import { makeGatekeeper } from "./gatekeeper.js";

export interface Router {
  readonly request: RequestHandler;
  readonly upgrade?: (request: IncomingMessage, socket: Socket, head: Buffer) => void;
}

type Needs = HostServices | Ports | Scope.Scope;

/** Services that start within this time have started when the port opens. For slower ones there is `/ready`. */
export const START_WAIT_MS = 2_000;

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

const setSecurityHeaders = (response: ServerResponse, { settings }: HostConfig["Type"]): void => {
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "no-referrer");
  const hsts = settings.gateway?.http?.securityHeaders?.strictTransportSecurity;
  if (hsts) response.setHeader("strict-transport-security", hsts);
};

/** Opens a port under the gateway's rules for address, auth, TLS and connections, until the scope closes. */
export const openListener = (
  options: GatewayOptions,
  makeRouter: (gatekeeper: Gatekeeper) => Effect.Effect<Router, never, Needs>,
): Effect.Effect<Address & { readonly url: string }, ConfigError | GatewayError, Needs> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const { settings } = config;
    const lifecycle = yield* Lifecycle;
    const listener = yield* Either.mapLeft(
      planListener(settings, options, (yield* Environment).variables),
      ConfigError.from,
    );
    const gatekeeper = yield* makeGatekeeper(listener);
    const { server, tls }: { server: Server; tls?: Address["tls"] } = settings.gateway?.tls?.enabled
      ? yield* (yield* Effect.promise(() => import("./tls.js"))).makeSecureServer
      : { server: createServer(SERVER_OPTIONS) };

    // Finalizers run in reverse. Requests finish before socket clients are sent away, since one may be their approver.
    let closing: Closing | undefined;
    yield* Effect.addFinalizer(() => Effect.sync(() => closing?.dropConnections()));
    const router = yield* makeRouter(gatekeeper);
    const handle: RequestHandler = (request, response) => {
      setSecurityHeaders(response, config);
      router.request(request, response);
    };
    closing = manageConnections(server, handle, yield* Activity);
    yield* Effect.addFinalizer(() => closing.finishRequests);
    if (router.upgrade) server.on("upgrade", router.upgrade);

    yield* Effect.interruptible(Effect.timeoutOption(lifecycle.readyToListen, START_WAIT_MS));
    const port = yield* Effect.uninterruptible(listen(server, listener));
    const url = `${tls ? "https" : "http"}://${authorityOf({ ...listener, port })}`;
    return { port, reachable: !isLoopback(listener.host), tls, url };
  });
