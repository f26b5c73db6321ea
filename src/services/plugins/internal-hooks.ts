import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { InternalHookEvent } from "../../domain/contract/hooks.js";
import type { InternalEvent } from "../../domain/hooks/internal.js";

/** Sends the events of `api.registerHook`. Listeners run one at a time, and their faults are logged. */
export class InternalHooks extends Context.Tag("chela/InternalHooks")<
  InternalHooks,
  {
    readonly has: (name: InternalEvent) => boolean;
    /** Gives what the listeners have made of `context`, and the texts that they pushed onto `messages`. */
    readonly send: (
      name: InternalEvent,
      context: Record<string, unknown>,
      sessionKey?: string,
    ) => Effect.Effect<Pick<InternalHookEvent, "context" | "messages">>;
  }
>() {}
