import * as Schema from "effect/Schema";
import { Strings, section, wholeNumber } from "../decode.js";

/** `gateway.http.endpoints.chatCompletions`. */
export const ChatCompletions = section({
  enabled: Schema.Boolean,
  images: section({ maxBytes: wholeNumber(1, Number.MAX_SAFE_INTEGER), allowedMimes: Strings }),
});

export type ImageRules = NonNullable<(typeof ChatCompletions.Type)["images"]>;

export const isOpenAiPath = (path: string): boolean =>
  path === "/v1/chat/completions" || path === "/v1/models" || path.startsWith("/v1/models/");
