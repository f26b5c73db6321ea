import * as Schema from "effect/Schema";
import { SessionRetention } from "../cron/settings.js";
import { Strings, section, wholeNumber } from "../decode.js";

/** `gateway.http.endpoints.chatCompletions`. */
export const ChatCompletions = section({
  enabled: Schema.Boolean,
  sessionRetention: SessionRetention,
  images: section({ maxBytes: wholeNumber(1, Number.MAX_SAFE_INTEGER), allowedMimes: Strings }),
});

export type ImageRules = NonNullable<(typeof ChatCompletions.Type)["images"]>;

/** A last `*` stands for any rest. */
export const OPENAI_PATHS = ["/v1/chat/completions", "/v1/models", "/v1/models/*"];

export const isOpenAiPath = (path: string): boolean =>
  OPENAI_PATHS.some((own) => (own.endsWith("*") ? path.startsWith(own.slice(0, -1)) : path === own));
