import * as Layer from "effect/Layer";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";

export const agentRuntimesLayer: Layer.Layer<AgentRuntimes> = Layer.succeed(AgentRuntimes, {});
