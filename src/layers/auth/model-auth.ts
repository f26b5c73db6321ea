import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { namesIn } from "../../domain/auth/names.js";
import type { AuthNames } from "../../domain/contract/model-auth.js";
import { HostConfig } from "../../services/host/host-config.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { ModelAuth } from "../../services/turns/model-auth.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { AuthNeeds } from "./parts.js";
import { makeProfiles } from "./profiles.js";

/** Only the store is loaded with the host, since plugins read it without waiting. */
export const modelAuthLayer: Layer.Layer<ModelAuth, never, AuthNeeds> = Layer.scoped(
  ModelAuth,
  Effect.gen(function* () {
    const catalog = yield* PluginCatalog;
    const config = yield* HostConfig;
    const profiles = yield* makeProfiles;
    const names = (): AuthNames =>
      namesIn(
        catalog.plugins.flatMap(({ enablement, manifest }) => (enablement.enabled ? manifest : [])),
        config.settings,
      );
    const workings = yield* onFirstUse(
      () => import("./workings.js"),
      ({ makeWorkings }) => makeWorkings(profiles, names),
    );
    const accounts = Effect.promise(() => import("./accounts.js"));
    return {
      names,
      profiles,
      accounts: Effect.zipWith(accounts, workings, ({ makeAccounts }, { parts }) => makeAccounts(parts)),
      credentialsOf: (...args) => Effect.flatMap(workings, (it) => it.credentialsOf(...args)),
      authOf: (...args) => Effect.flatMap(workings, (it) => it.authOf(...args)),
      find: (...args) => Effect.flatMap(workings, (it) => it.find(...args)),
      runtimeAuthOf: (...args) => Effect.flatMap(workings, (it) => it.runtimeAuthOf(...args)),
      isSignedIn: (...args) => Effect.flatMap(workings, (it) => it.isSignedIn(...args)),
      catalogKeys: (...args) => Effect.flatMap(workings, (it) => it.catalogKeys(...args)),
      refused: (route) => Effect.flatMap(workings, (it) => it.refused(route)),
    };
  }),
);
