import * as Context from "effect/Context";

export class Approvals extends Context.Tag("chela/Approvals")<Approvals, object>() {}
