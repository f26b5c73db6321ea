import * as Context from "effect/Context";

export class PackageStore extends Context.Tag("chela/PackageStore")<PackageStore, object>() {}
