import type { Generated } from "../../domain/contract/capabilities.js";
import { ofRuntime } from "./lib/of-runtime.js";

export type { GenerateParams as GenerateVideoParams } from "../../domain/contract/capabilities.js";
export type GenerateVideoRuntimeResult = Generated<"videos">;

export const generateVideo = ofRuntime("videoGeneration", "generate");
export const listRuntimeVideoGenerationProviders = ofRuntime("videoGeneration", "listProviders");
