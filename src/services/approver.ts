import * as Context from "effect/Context";

export class Approver extends Context.Tag("chela/Approver")<Approver, object>() {}
