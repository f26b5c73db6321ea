import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ToolBridge } from "../../../services/ports/tool-bridge.js";

export const toolBridgeLayer: Layer.Layer<ToolBridge> = Layer.succeed(ToolBridge, {
  open: (offer) =>
    Effect.flatMap(
      Effect.promise(() => import("./server.js")),
      ({ openBridge }) => openBridge(offer),
    ),
});
