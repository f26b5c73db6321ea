import * as Effect from "effect/Effect";
import type { GatewayRuntime } from "../../domain/contract/agents.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { jsonCopy, localClient, requestError } from "../../domain/gateway/methods.js";
import type { RunOrigin } from "../../domain/plugins/owner.js";
import { listOf, number, object, optional, text } from "../../domain/shape.js";
import { checked, LONGEST_MS } from "../../domain/subagents/requests.js";
import { LocalGateway } from "../../services/gateway/local-gateway.js";
import { RunningHost } from "../../services/host/running-host.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import type { RuntimeUser } from "./user.js";

const TIMEOUT_MS = 30_000;

const ARGUMENTS = object({
  method: text,
  options: optional(object({ timeoutMs: optional(number), scopes: optional(listOf(text)) })),
});

const NOT_BUNDLED: Problem = {
  code: "runtime_call_refused",
  message: "api.runtime.gateway.request is for bundled plugins.",
  fix: "Have the application hand the plugin in as bundled, or connect to the gateway as a client.",
};

const NO_GATEWAY: Problem = {
  code: "gateway_unreachable",
  message: "This host is not serving as a gateway.",
  fix: "Ask api.runtime.gateway.isAvailable() first.",
};

/** `api.runtime.gateway`. */
export const makeGatewayRuntime: Effect.Effect<
  (user: RuntimeUser) => GatewayRuntime,
  never,
  LocalGateway | ModuleLoader | RunningHost
> = Effect.gen(function* () {
  const gateway = yield* LocalGateway;
  const loader = yield* ModuleLoader;
  const { run } = yield* RunningHost;

  const ask = Effect.fnUntraced(function* (
    { id, plugin }: RuntimeUser,
    origin: RunOrigin | undefined,
    ...[method, params, options]: Parameters<GatewayRuntime["request"]>
  ) {
    if (plugin.origin !== "bundled") return yield* Effect.fail(NOT_BUNDLED);
    yield* checked("gateway.request", ARGUMENTS, { method, options });
    const call = gateway.current();
    if (!call) return yield* Effect.fail(NO_GATEWAY);
    const scopes = origin?.isGranted ? ["operator.read"] : (options?.scopes ?? ["operator.write"]);
    const client = localClient(`plugin:${id}`, scopes);
    const ms = Math.min(options?.timeoutMs || TIMEOUT_MS, LONGEST_MS);
    return yield* Effect.timeoutFail(
      call({ client, request: { id: client.connId, method, params: jsonCopy(params) } }),
      {
        duration: ms,
        onTimeout: (): Problem => ({
          code: "gateway_timeout",
          message: `${method} did not answer in ${ms} ms.`,
          fix: "Raise timeoutMs.",
        }),
      },
    );
  });

  return (user) => ({
    isAvailable: async () => gateway.current() !== undefined,
    request: async (...args) => {
      const answer = await run(ask(user, loader.currentRun(), ...args));
      if (!answer.ok) throw requestError(answer);
      return jsonCopy(answer.payload) as never;
    },
  });
});
