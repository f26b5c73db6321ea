import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Awaitable } from "../../domain/contract/values.js";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { Owner, RunOrigin } from "../../domain/plugins/owner.js";
import type { ProviderFault } from "../../domain/plugins/provider-fault.js";
import type { Method, Registration } from "../../domain/registrations/row.js";

export interface ProviderCall {
  /** Starts the message of a fault, as in "brave's search". */
  readonly what: string;
  /** Without one, only an interruption, a drain or closing ends the wait. */
  readonly timeoutMs?: number;
  readonly origin?: RunOrigin;
}

/** Finds what plugins provide, and calls it. Which provider to use is the caller's choice. */
export class Providers extends Context.Tag("chela/Providers")<
  Providers,
  {
    /**
     * What a method has registered, in load order: all of it, or what goes by `id` in any case. It first loads the waiting
     * plugins that promise it, and waits for a reload of its owners. Ask again for each use, since a reload replaces them.
     */
    readonly find: <M extends Method>(
      method: M,
      id?: string,
    ) => Effect.Effect<ReadonlyArray<Registration<M>>, HostUnavailable | RequiredPluginError>;
    /** Drains wait for the call. `signal` is aborted when the host stops waiting for it. */
    readonly call: <A>(
      owner: Owner,
      call: ProviderCall,
      body: (signal: AbortSignal) => Awaitable<A>,
    ) => Effect.Effect<A, HostUnavailable | ProviderFault>;
  }
>() {}
