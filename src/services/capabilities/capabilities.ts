import * as Context from "effect/Context";

export class Capabilities extends Context.Tag("chela/Capabilities")<Capabilities, Record<never, never>>() {}
