import * as Layer from "effect/Layer";
import { ContextEngines } from "../../services/memory/context-engines.js";

export const contextEnginesLayer: Layer.Layer<ContextEngines> = Layer.succeed(ContextEngines, {});
