import * as Schema from "effect/Schema";
import { recordOf, Strings, section } from "../decode.js";

const profile = section({
  provider: Schema.String,
  mode: Schema.Literal("api_key", "aws-sdk", "oauth", "token"),
  email: Schema.String,
  displayName: Schema.String,
});

export const authSettings = { auth: section({ profiles: recordOf(profile), order: recordOf(Strings) }) };
