import * as Context from "effect/Context";

export class AgentRuntimes extends Context.Tag("chela/AgentRuntimes")<AgentRuntimes, Record<never, never>>() {}
