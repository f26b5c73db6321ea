import * as Layer from "effect/Layer";
import { ToolBridge } from "../../../services/ports/tool-bridge.js";

export const toolBridgeLayer: Layer.Layer<ToolBridge> = Layer.succeed(ToolBridge, {});
