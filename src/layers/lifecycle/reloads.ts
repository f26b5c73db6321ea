import * as Layer from "effect/Layer";
import { Reloads } from "../../services/reloads.js";

export const reloadsLayer = Layer.succeed(Reloads, {} as Reloads["Type"]);
