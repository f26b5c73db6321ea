import * as Context from "effect/Context";

export class Installs extends Context.Tag("chela/Installs")<Installs, object>() {}
