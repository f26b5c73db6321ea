import * as Effect from "effect/Effect";
import { serveGateway as serve } from "../http/gateway.js";
import { faultIn } from "./argument-checks.js";

/** Serves the host over HTTP and WebSocket until the scope closes. */
export const serveGateway: typeof serve = (options = {}) => {
  const fault = faultIn.gatewayOptions(options);
  return fault ? Effect.fail(fault) : serve(options);
};
