import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ProviderAuth } from "../../domain/contract/llm.js";
import type { Credentials } from "../../domain/models/call.js";
import type { ModelError } from "../../domain/models/model.js";
import type { Provider, Route } from "../../domain/models/providers.js";

/** Finds providers' keys. What it gives is masked in logs from then on. */
export class ModelAuth extends Context.Tag("chela/ModelAuth")<
  ModelAuth,
  {
    /** For one request. */
    readonly credentialsOf: (route: Route) => Effect.Effect<Credentials, ModelError>;
    readonly authOf: (provider: Provider) => Effect.Effect<ProviderAuth, ModelError>;
    /** The provider has refused what it was given, which may have been rotated. */
    readonly refused: (route: Route) => Effect.Effect<void>;
  }
>() {}
