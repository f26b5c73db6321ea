import * as Layer from "effect/Layer";
import { Approver } from "../../services/approver.js";

export type ApproverOptions = object;

export const approverLayer = (_options: ApproverOptions): Layer.Layer<Approver> => Layer.succeed(Approver, {});
