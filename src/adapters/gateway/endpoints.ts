import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { HostServices, Ports } from "../../services/all.js";
import type { Endpoints, Gatekeeper } from "../http/endpoints.js";

/** Closing the scope says goodbye to the clients. */
export const makeEndpoints = (
  _gatekeeper: Gatekeeper,
): Effect.Effect<Endpoints, never, HostServices | Ports | Scope.Scope> =>
  Effect.succeed({
    request: (_request, response) => void response.writeHead(404).end(),
    upgrade: (_request, socket) => void socket.destroy(),
  });
