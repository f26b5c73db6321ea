import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { ConfigError } from "../../domain/errors.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Secrets } from "../../services/ports/secrets.js";
import { Storage } from "../../services/ports/storage.js";

const workings = Effect.promise(() => import("./server-store.js"));

/** The store that the host was given, or the one at `storage.url` if that was only the default. */
export const chosenStoreLayer: Layer.Layer<Storage, never, HostConfig | Reporter | Secrets | Storage> = Layer.scoped(
  Storage,
  Effect.flatMap(Effect.zip(Storage, HostConfig), ([given, { settings }]) => {
    const { onServer } = given;
    return onServer && settings.storage?.url !== undefined
      ? Effect.flatMap(workings, ({ storeOnServer }) => storeOnServer(onServer))
      : Effect.succeed(given);
  }),
);

/** A whole host joins the others as it starts. A command that may never need the store connects when it does. */
export const openStoreLayer: Layer.Layer<never, ConfigError, HostConfig | Storage> = Layer.effectDiscard(
  Effect.flatMap(Storage, ({ link }) => (link ? Effect.flatMap(workings, ({ join }) => join(link)) : Effect.void)),
);
