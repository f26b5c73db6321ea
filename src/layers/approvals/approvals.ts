import * as Layer from "effect/Layer";
import { Approvals } from "../../services/approvals.js";

export const approvalsLayer = Layer.succeed(Approvals, {});
