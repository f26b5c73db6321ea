import * as Schema from "effect/Schema";
import { Strings, section } from "../decode.js";

/** An agent's keys. Like the `models` section, its `model` is judged only when a model is wanted. */
export const agentModelSettings = {
  model: Schema.Unknown,
  models: Schema.Unknown,
  modelPolicy: section({ allow: Strings }),
};

/** Under `agents.defaults`. */
export const modelSettings = agentModelSettings;

/** `plugins.entries.<id>.llm`. */
export const LlmGrants = section({
  allowModelOverride: Schema.Boolean,
  allowAgentIdOverride: Schema.Boolean,
  allowedModels: Strings,
  allowedCompletionModels: Strings,
});
