import * as Layer from "effect/Layer";
import { Realtime } from "../../services/capabilities/realtime.js";

export const realtimeLayer: Layer.Layer<Realtime> = Layer.succeed(Realtime, {});
