import * as Schema from "effect/Schema";
import { recordOf, Strings, section, wholeNumber } from "../decode.js";

const characters = wholeNumber(1, 100_000_000);

/** Under `agents.defaults`, and under each agent. */
export const agentPromptSettings = {
  contextInjection: Schema.Literal("always", "continuation-skip", "never"),
  bootstrapMaxChars: characters,
  bootstrapTotalMaxChars: characters,
  skills: Strings,
};

export const SkillSettings = section({
  entries: recordOf(section({ enabled: Schema.Boolean, apiKey: Schema.Unknown, env: recordOf(Schema.Unknown) })),
  limits: section({ maxSkillsPromptChars: wholeNumber(0, 100_000_000) }),
});

export type SkillSettings = typeof SkillSettings.Type;
