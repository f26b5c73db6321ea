import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Registry } from "../../domain/registrations/registry.js";
import type { Capabilities } from "../capabilities/capabilities.js";
import type { Realtime } from "../capabilities/realtime.js";
import type { Channels } from "../channels/channels.js";
import type { Cron } from "../cron/cron.js";
import type { HarnessTools } from "../mcp/harness-tools.js";
import type { ContextEngines } from "../memory/context-engines.js";
import type { Embeddings } from "../memory/embeddings.js";
import type { Memory } from "../memory/memory.js";
import type { Nodes } from "../nodes/nodes.js";
import type { HookDecisions } from "../plugins/hook-decisions.js";
import type { Plugins } from "../plugins/plugins.js";
import type { Providers } from "../plugins/providers.js";
import type { SessionEnds } from "../sessions/session-ends.js";
import type { Sessions } from "../sessions/sessions.js";
import type { AgentRuntimes } from "../turns/agent-runtimes.js";
import type { Chat } from "../turns/chat.js";
import type { Models } from "../turns/models.js";
import type { Subagents } from "../turns/subagents.js";
import type { Turns } from "../turns/turns.js";

/** The services that plugins call on, though they are built only after the plugins have loaded. */
export type UpperServices =
  | Channels
  | Chat
  | Cron
  | HarnessTools
  | HookDecisions
  | Models
  | Nodes
  | Plugins
  | SessionEnds
  | Sessions
  | Subagents
  | Providers
  | Embeddings
  | Memory
  | ContextEngines
  | Capabilities
  | Realtime
  | AgentRuntimes
  | Turns;

/** How `api` and `api.runtime` reach the rest of the host. A plugin that is only being looked at has no such host. */
export class RunningHost extends Context.Tag("chela/RunningHost")<
  RunningHost,
  {
    /** Says that a whole host is being built, so that `call` waits for it. */
    readonly expect: () => void;
    readonly bind: (services: Context.Context<UpperServices>) => void;
    /** Nothing until the host has been built. */
    readonly services: () => Context.Context<UpperServices> | undefined;
    /** One of those, for calls that must answer at once. */
    readonly built: <Id extends UpperServices, Service>(tag: Context.Tag<Id, Service>) => Service | undefined;
    /** Empty until then. */
    readonly registry: () => Registry;
    /** Runs `work` for a plugin. It rejects with a plain error that has the problem's code, or with `signal`'s reason. */
    readonly run: <A>(work: Effect.Effect<A, Problem>, signal?: AbortSignal) => Promise<A>;
    /** As `run`, for work that needs a whole host. */
    readonly call: <A>(work: Effect.Effect<A, Problem, UpperServices>, signal?: AbortSignal) => Promise<A>;
    /** For `api` calls that must answer at once. It throws as `call` rejects, and also if the store cannot answer so. */
    readonly callSync: <A>(work: Effect.Effect<A, Problem>) => A;
  }
>() {}
