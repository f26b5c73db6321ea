import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { GatewayOptions } from "../../domain/config/listener.js";
import type { ConfigError, GatewayError } from "../../domain/errors.js";
import type { HostServices, Ports } from "../../services/all.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { openListener } from "./listener.js";
import { makeRouter } from "./router.js";

export type { GatewayOptions };

export interface Gateway {
  readonly port: number;
  readonly url: string;
}

/** Serves the host over HTTP and WebSocket until the scope closes. */
export const serveGateway = (
  options: GatewayOptions = {},
): Effect.Effect<Gateway, ConfigError | GatewayError, HostServices | Ports | Scope.Scope> =>
  Effect.gen(function* () {
    const { url, ...address } = yield* openListener(options, makeRouter);
    yield* (yield* Lifecycle).serve(address);
    return { port: address.port, url };
  });
