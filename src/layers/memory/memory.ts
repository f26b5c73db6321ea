import * as Layer from "effect/Layer";
import { Memory } from "../../services/memory/memory.js";

export const memoryLayer: Layer.Layer<Memory> = Layer.succeed(Memory, {});
