import * as Context from "effect/Context";

export class PluginMethods extends Context.Tag("chela/PluginMethods")<PluginMethods, object>() {}
