import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ProviderAuth } from "../../domain/contract/llm.js";
import type { AssistantMessage } from "../../domain/contract/messages.js";
import type { CallObserver, ModelChain, ModelChoice, ModelError, ModelRequest } from "../../domain/models/model.js";

/** Finds models and calls them, with retries and fall-backs. It fires no hook, and knows no session. */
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
  }
>() {}
