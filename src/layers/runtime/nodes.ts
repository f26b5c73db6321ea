import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as FiberId from "effect/FiberId";
import type { NodesRuntime } from "../../domain/contract/nodes.js";
import { LocalGateway } from "../../services/gateway/local-gateway.js";
import { RunningHost } from "../../services/host/running-host.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import type { NodeUser } from "../nodes/plugin-calls.js";
import { needingWrite } from "./grants.js";
import type { RuntimeUser } from "./user.js";

/** Most plugins never call a node, so the code is loaded by the first that does. */
export const nodeCalls = (user: () => NodeUser): NodesRuntime => {
  const calls = () => import("../nodes/plugin-calls.js");
  return {
    list: async (params) => (await calls()).list(user(), params),
    invoke: async (params) => (await calls()).invoke(user(), params),
    openDuplex: async (params) => (await calls()).openDuplex(user(), params),
  };
};

/** `api.runtime.nodes`. */
export const makeNodesRuntime: Effect.Effect<
  (user: RuntimeUser) => NodesRuntime,
  never,
  LocalGateway | ModuleLoader | RunningHost
> = Effect.gen(function* () {
  const gateway = yield* LocalGateway;
  const loader = yield* ModuleLoader;
  const host = yield* RunningHost;

  return ({ id, plugin, launch, onEnd }) => {
    const ended = Deferred.unsafeMake<void>(FiberId.none);
    onEnd(() => Deferred.unsafeDone(ended, Effect.void));
    const { list, invoke, openDuplex } = nodeCalls(() => ({
      pluginId: id,
      host,
      enter: launch,
      ended,
      mayChooseScopes: plugin.origin === "bundled",
      remote: gateway.remote(),
    }));
    return {
      list,
      invoke: needingWrite(loader, "nodes.invoke", invoke),
      openDuplex: needingWrite(loader, "nodes.openDuplex", openDuplex),
    };
  };
});
