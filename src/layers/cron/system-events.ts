import * as Layer from "effect/Layer";
import { SystemEvents } from "../../services/system-events.js";

export const systemEventsLayer: Layer.Layer<SystemEvents> = Layer.succeed(SystemEvents, {
  peek: () => ({ lines: [], consume: () => {} }),
});
