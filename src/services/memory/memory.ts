import * as Context from "effect/Context";

export class Memory extends Context.Tag("chela/Memory")<Memory, Record<never, never>>() {}
