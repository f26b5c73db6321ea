import * as Layer from "effect/Layer";
import { PluginMethods } from "../../services/plugin-methods.js";

export const pluginMethodsLayer = Layer.succeed(PluginMethods, {});
