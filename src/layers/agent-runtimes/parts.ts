import * as Effect from "effect/Effect";
import type { Awaitable } from "../../domain/contract/values.js";
import { asModelError } from "../../domain/models/model.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { type ProviderCall, Providers } from "../../services/plugins/providers.js";
import { Environment } from "../../services/ports/environment.js";
import { Processes } from "../../services/ports/processes.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { ToolBridge } from "../../services/ports/tool-bridge.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import type { HarnessRun, RuntimeStep } from "../../services/turns/agent-runtimes.js";
import { ModelAuth } from "../../services/turns/model-auth.js";
import { Models } from "../../services/turns/models.js";
import { makeGates } from "../tools/gates.js";

export const services = Effect.all({
  activity: Activity,
  auth: ModelAuth,
  bridge: ToolBridge,
  catalog: PluginCatalog,
  clock: Effect.clock,
  config: HostConfig,
  environment: Environment,
  files: PromptFiles,
  hooks: HookDecisions,
  mcp: McpConnections,
  models: Models,
  passGates: makeGates,
  plugins: Plugins,
  processes: Processes,
  providers: Providers,
  reporter: Reporter,
  sessions: Sessions,
  store: SessionStore,
});

export type RuntimeNeeds = Effect.Effect.Context<typeof services>;

export interface Parts extends Effect.Effect.Success<typeof services> {
  readonly harnessRuns: Set<HarnessRun>;
  /** By the id of a CLI backend whose runs must not overlap. */
  readonly lanes: Map<string, Effect.Semaphore>;
}

/** Calls a backend's or a harness's own code. A fault in it is a failure of that model. */
export const callInto = <A>(
  { providers }: Parts,
  owner: Owner,
  call: ProviderCall,
  body: (signal: AbortSignal) => Awaitable<A>,
): RuntimeStep<A> => Effect.catchTag(providers.call(owner, call, body), "ProviderFault", asModelError);
