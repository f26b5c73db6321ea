import * as Layer from "effect/Layer";
import { Models } from "../../services/models.js";

export const modelsLayer: Layer.Layer<Models> = Layer.succeed(Models, {} as Models["Type"]);
