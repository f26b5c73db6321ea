import * as Context from "effect/Context";

export class ToolBridge extends Context.Tag("chela/ToolBridge")<ToolBridge, Record<never, never>>() {}
