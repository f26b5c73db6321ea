import * as Effect from "effect/Effect";
import type { AgentRuntimeHost } from "../../domain/contract/agent-runtimes.js";

export const makeAgentRuntimeHost: Effect.Effect<AgentRuntimeHost> = Effect.succeed({} as AgentRuntimeHost);
