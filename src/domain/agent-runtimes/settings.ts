import * as Schema from "effect/Schema";
import { recordOf, wholeNumber } from "../decode.js";

/** Under `agents.defaults`. A backend's keys are judged when it is used, together with its plugin's. */
export const agentRuntimeSettings = {
  cliBackends: recordOf(Schema.Unknown),
  contextTokens: wholeNumber(1, 1_000_000_000),
};
