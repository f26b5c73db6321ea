import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";
import { Secrets } from "../../services/ports/secrets.js";
import { ModelAuth } from "../../services/turns/model-auth.js";
import { authOf, type CredentialParts, credentialsOf } from "./credentials.js";

export const modelAuthLayer: Layer.Layer<ModelAuth, never, Environment | HostConfig | Reporter | Secrets> =
  Layer.effect(
    ModelAuth,
    Effect.gen(function* () {
      const parts: CredentialParts = {
        config: yield* HostConfig,
        reporter: yield* Reporter,
        environment: yield* Environment,
        secrets: yield* Secrets,
        fetched: new WeakMap(),
      };
      return {
        credentialsOf: (route) => credentialsOf(parts, route),
        authOf: (provider) => authOf(parts, provider),
        refused: () =>
          Effect.sync(() => {
            parts.fetched = new WeakMap();
          }),
      };
    }),
  );
