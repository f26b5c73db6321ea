import type { Generated } from "../../domain/contract/capabilities.js";
import { ofRuntime } from "./lib/of-runtime.js";

export type { GenerateParams as GenerateImageParams } from "../../domain/contract/capabilities.js";
export type GenerateImageRuntimeResult = Generated<"images">;

export const generateImage = ofRuntime("imageGeneration", "generate");
export const listRuntimeImageGenerationProviders = ofRuntime("imageGeneration", "listProviders");
