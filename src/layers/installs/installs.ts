import * as Layer from "effect/Layer";
import { Installs } from "../../services/installs.js";

export const installsLayer = Layer.succeed(Installs, {});
