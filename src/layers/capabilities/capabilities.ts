import * as Layer from "effect/Layer";
import { Capabilities } from "../../services/capabilities/capabilities.js";

export const capabilitiesLayer: Layer.Layer<Capabilities> = Layer.succeed(Capabilities, {});
