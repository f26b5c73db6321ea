import * as Context from "effect/Context";

export class ContextEngines extends Context.Tag("chela/ContextEngines")<ContextEngines, Record<never, never>>() {}
