import * as Schema from "effect/Schema";

/** Under `agents.defaults`. Like the `models` section, they are judged only when a model is wanted. */
export const modelSettings = { model: Schema.Unknown, models: Schema.Unknown };
