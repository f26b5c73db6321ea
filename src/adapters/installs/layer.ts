import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Environment } from "../../services/ports/environment.js";
import { PackageStore } from "../../services/ports/package-store.js";
import { Processes } from "../../services/ports/processes.js";

/** Most hosts never install anything, so the store is imported on first use. */
export const packageStoreLayer: Layer.Layer<PackageStore, never, Environment | Processes> = Layer.effect(
  PackageStore,
  Effect.zipWith(Environment, Processes, (environment, processes): PackageStore["Type"] => ({
    open: (progress) =>
      Effect.flatMap(
        Effect.promise(() => import("./store.js")),
        ({ openStore }) => openStore({ environment, processes, progress }),
      ),
  })),
);
