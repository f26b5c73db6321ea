import * as Effect from "effect/Effect";
import type { IngressQueueOptions } from "../../domain/contract/ingress-queue.js";
import type { KeyedStore, KeyedStoreOptions, StateRuntime } from "../../domain/contract/state.js";
import { notPortable } from "../../domain/plugins/gaps.js";
import {
  checkBounds,
  checkNamespace,
  checkRetention,
  StateRefusal,
  stateError,
} from "../../domain/storage/plugin-state.js";
import type { StorageError } from "../../domain/storage/records.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Environment } from "../../services/ports/environment.js";
import { Storage } from "../../services/ports/storage.js";
import { blobOperations } from "../state/blobs.js";
import { keyedOperations } from "../state/keyed.js";
import { withLease } from "../state/leases.js";
import { expose, type Ground, opening } from "../state/operations.js";
import type { RuntimeUser } from "./user.js";

const INGRESS_METHODS = [
  ...(["enqueue", "listPending", "listClaims", "listFailed", "claimNext", "claim", "refreshClaim"] as const),
  ...(["complete", "release", "fail", "resubmit", "delete", "recoverStaleClaims", "prune"] as const),
];

/** Only channels use the queue, so its code is loaded by the first call. */
const lazyIngress = (ground: Ground, options: IngressQueueOptions) =>
  Object.fromEntries(
    INGRESS_METHODS.map((name) => [
      name,
      (...args: unknown[]) =>
        Effect.flatMap(
          Effect.promise(() => import("../state/ingress.js")),
          ({ ingressOperations }): Effect.Effect<unknown, StorageError> =>
            Reflect.apply(ingressOperations(ground, options)[name], undefined, args),
        ),
    ]),
  );

/** Makes `api.runtime.state`. */
export const makeStateRuntime = Effect.gen(function* () {
  const { stateDirForPlugins } = yield* Environment;
  const { run, callSync } = yield* RunningHost;
  const storage = yield* Storage;
  const clock = yield* Effect.clock;
  const now = (): number => clock.unsafeCurrentTimeMillis();

  return ({ id, plugin, warn, onEnd, channelRuntime }: RuntimeUser): StateRuntime => {
    const ground: Ground = { storage, pluginId: id, now };
    const noteUse = (member: string): void => {
      if (plugin.origin === "bundled" || plugin.packageName?.startsWith("@openclaw/")) return;
      const what = `api.runtime.state.${member} is open only to bundled and official plugins on OpenClaw.`;
      warn(notPortable("state-stores", what, "To run there too, keep state in files under resolveStateDir()."));
    };

    const openChannelIngressQueue: StateRuntime["openChannelIngressQueue"] = (options = {}) => {
      noteUse("openChannelIngressQueue");
      return expose("keyed", lazyIngress(ground, options), run);
    };

    return {
      resolveStateDir: stateDirForPlugins,
      openKeyedStore: <T>(options: KeyedStoreOptions): KeyedStore<T> => {
        noteUse("openKeyedStore");
        const [namespace, bounds] = opening(
          "keyed",
          () => [checkNamespace(options?.namespace), checkRetention({ ...options })] as const,
        );
        return {
          ...expose<KeyedStore<T>>("keyed", keyedOperations(ground, namespace, bounds), run),
          withCurrent: (authority) =>
            opening("keyed", () => {
              if (typeof authority?.assertCurrent !== "function")
                throw new StateRefusal("assertCurrent must be a function.");
              const { update, deleteIf, ...bound } = keyedOperations(
                ground,
                namespace,
                bounds,
                authority.assertCurrent,
              );
              return expose("keyed", bound, run);
            }),
        };
      },
      openSyncKeyedStore: (options) => {
        noteUse("openSyncKeyedStore");
        const bounds = opening("keyed", () => checkBounds(options));
        return expose("keyed", keyedOperations(ground, bounds.namespace, bounds), callSync);
      },
      openBlobStore: (options) => {
        noteUse("openBlobStore");
        return opening("blob", () => expose("blob", blobOperations(ground, options), run));
      },
      openChannelIngressQueue,
      openChannelIngressDrain: (options) => {
        const createDrain = channelRuntime()?.channel.outbound.createIngressDrain;
        if (!createDrain) throw stateError("keyed", "UNAVAILABLE", "This host cannot load the SDK's ingress drain.");
        return createDrain({ ...options, queue: options.queue ?? openChannelIngressQueue(options) });
      },
      withLease: (options, work) => {
        warn(
          notPortable(
            "state-lease",
            "api.runtime.state.withLease has been removed.",
            "Use registerIfAbsent of a keyed store.",
          ),
        );
        return withLease(ground, { run, callSync, onEnd }, options, work);
      },
    };
  };
});
