import * as Context from "effect/Context";

export class Realtime extends Context.Tag("chela/Realtime")<Realtime, Record<never, never>>() {}
