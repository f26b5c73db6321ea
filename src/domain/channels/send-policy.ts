import * as Schema from "effect/Schema";
import { section } from "../decode.js";

const Action = Schema.Literal("allow", "deny");

/** `session.sendPolicy`: in which sessions the agent's answers are sent. */
export const SendPolicy = section({
  default: Action,
  rules: Schema.Array(
    Schema.Struct({
      action: Action,
      match: Schema.optional(
        section({
          channel: Schema.String,
          chatType: Schema.Literal("direct", "dm", "group", "channel"),
          keyPrefix: Schema.String,
          rawKeyPrefix: Schema.String,
        }),
      ),
    }),
  ),
});

/** A rule that denies wins over any that allows. `keyPrefix` also matches after `agent:<id>:`. */
export const sendPolicyFor = (
  { rules = [], default: otherwise = "allow" }: typeof SendPolicy.Type = {},
  about: { readonly sessionKey: string; readonly channel: string; readonly chatType: string },
): "allow" | "deny" => {
  const raw = about.sessionKey.toLowerCase();
  const keys = [raw, raw.replace(/^agent:[^:]+:/, "")];
  const actions = rules
    .filter(({ match: { channel, chatType, keyPrefix = "", rawKeyPrefix = "" } = {} }) => {
      const isPlace = (channel?.toLowerCase() ?? about.channel) === about.channel;
      const isKind = (chatType === "dm" ? "direct" : (chatType ?? about.chatType)) === about.chatType;
      const isKey = keys.some((key) => key.startsWith(keyPrefix.toLowerCase()));
      return isPlace && isKind && isKey && raw.startsWith(rawKeyPrefix.toLowerCase());
    })
    .map(({ action }) => action);
  return actions.includes("deny") ? "deny" : (actions[0] ?? otherwise);
};
