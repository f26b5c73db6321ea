import * as Layer from "effect/Layer";
import { Suspension } from "../../services/suspension.js";

export const suspensionLayer = Layer.succeed(Suspension, { phase: () => "accepting" } as Suspension["Type"]);
