import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { Skill } from "../../domain/prompts/skills.js";

/** The skills of the enabled plugins. They are read when a run first asks, and again after each reload. */
export class Skills extends Context.Tag("chela/Skills")<
  Skills,
  {
    /** Those that this agent's model is offered, in load order. */
    readonly offeredTo: (agentId: string) => Effect.Effect<ReadonlyArray<Skill>>;
    /** The tool that reads them, or nothing if there are none. `Tools` decides who may call it. */
    readonly toolFor: (agentId: string) => Effect.Effect<AnyAgentTool | undefined>;
  }
>() {}
