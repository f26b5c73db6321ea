import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ProviderAuth } from "../../domain/contract/llm.js";
import type { AssistantMessage } from "../../domain/contract/messages.js";
import type { ModelHost, PreparedModel } from "../../domain/contract/model-providers.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ListedModel, ModelQuery } from "../../domain/models/listing.js";
import type { CallObserver, ModelChain, ModelChoice, ModelError, ModelRequest } from "../../domain/models/model.js";

/** `ModelHost`, as effects. Closing the host ends what they have begun. */
export interface SdkCalls {
  readonly stream: (...args: Parameters<ModelHost["stream"]>) => Effect.Effect<void, Problem>;
  readonly prepare: (...args: Parameters<ModelHost["prepare"]>) => Effect.Effect<PreparedModel, ModelError>;
  readonly complete: (...args: Parameters<ModelHost["complete"]>) => Effect.Effect<AssistantMessage, ModelError>;
}

/** Finds models and calls them, with retries and fall-backs. It calls providers' hooks and no others, and knows no session. */
export class Models extends Context.Tag("chela/Models")<
  Models,
  {
    readonly resolve: (choice: ModelChoice) => Effect.Effect<ModelChain, ModelError>;
    /** A provider's key, for a plugin that makes its own requests. */
    readonly authOf: (provider: string) => Effect.Effect<ProviderAuth, ModelError>;
    /**
     * One whole answer, whose `stopReason` is `stop`, `length` or `toolUse`. Once `onDelta` has been given text, a failure
     * is final, so no text is ever told twice. Interrupting it aborts the request.
     */
    readonly complete: (
      chain: ModelChain,
      request: ModelRequest,
      observer?: CallObserver,
    ) => Effect.Effect<AssistantMessage, ModelError>;
    /** The config's models and the plugins'. It loads the plugins that have any, and a catalog that fails is left out. */
    readonly list: (query: ModelQuery) => Effect.Effect<ReadonlyArray<ListedModel>, Problem>;
    readonly sdk: Effect.Effect<SdkCalls>;
  }
>() {}
