import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { MemoryPromptParams } from "../../domain/contract/memory.js";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { ProviderFault } from "../../domain/plugins/provider-fault.js";
import type { Registration } from "../../domain/registrations/row.js";

type Unavailable = HostUnavailable | RequiredPluginError;

/** The memory slot, and what plugins add to the memory section of a prompt. Storing and searching are the holder's. */
export class Memory extends Context.Tag("chela/Memory")<
  Memory,
  {
    /** It loads a holder that waits. */
    readonly holder: Effect.Effect<Registration<"registerMemoryCapability"> | undefined, Unavailable>;
    /** Runs the preparations side by side, and then the builders. It fails if a preparation does. */
    readonly prepareLines: (params: MemoryPromptParams) => Effect.Effect<string[], ProviderFault | Unavailable>;
    /** The builders' lines, with those prepared for the session if it is watched. A builder that throws adds none. */
    readonly lines: (params: MemoryPromptParams) => string[];
    /** Keeps what is next prepared for a session, and gives the way to read its lines. For the session's holder alone. */
    readonly watch: (sessionKey: string) => Effect.Effect<() => ReadonlyArray<string>, never, Scope.Scope>;
  }
>() {}
