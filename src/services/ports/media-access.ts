import * as Context from "effect/Context";

export class MediaAccess extends Context.Tag("chela/MediaAccess")<MediaAccess, Record<never, never>>() {}
