import * as Effect from "effect/Effect";
import type { ApprovalOperations } from "../groups/approvals.js";
import type { Handlers } from "../handler.js";

export const approvalHandlers: Effect.Effect<Handlers<typeof ApprovalOperations>> = Effect.succeed({});
