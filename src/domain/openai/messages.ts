import * as Either from "effect/Either";
import type { Message } from "../contract/messages.js";
import type { ImageContent, TextContent } from "../contract/tools.js";
import { getIn, type Issue, isText, type Path } from "../data.js";
import { hostReply, textOf } from "../turns/messages.js";
import type { TurnRequest } from "../turns/turn.js";
import type { ImageRules } from "./settings.js";

const MAX_IMAGES = 8;
const MAX_IMAGE_BYTES = 10 * 1024 * 1024;
const IMAGE_TYPES = ["image/jpeg", "image/png", "image/gif", "image/webp"];

type Block = TextContent | ImageContent;

export interface ClientMessage {
  readonly role: "system" | "developer" | "user" | "assistant";
  readonly content?: string | ReadonlyArray<unknown> | null;
}

const bad = (path: Path, message: string): Either.Either<never, Issue> => Either.left({ path, message });

const imageOf = (url: unknown, path: Path, rules: ImageRules): Either.Either<Block, Issue> => {
  const head = typeof url === "string" ? /^data:([^;,]{1,100})(?:;[^;,]{1,100}){0,4};base64,/i.exec(url) : null;
  if (!head) return bad(path, "must be a data: URL in base64, since the gateway fetches no URL");
  const mimeType = (head[1] ?? "").toLowerCase().replace(/jpg$/, "jpeg");
  const data = head.input.slice(head[0].length).replace(/\s/g, "");
  const { maxBytes = MAX_IMAGE_BYTES, allowedMimes = IMAGE_TYPES } = rules;
  const types = IMAGE_TYPES.filter((type) => allowedMimes.includes(type));
  const digits = data.replace(/={1,2}$/, "");
  if (!types.includes(mimeType))
    return bad(path, `must be of an allowed type (${types.join(", ") || "there is none"})`);
  if (digits === "" || /[^A-Za-z0-9+/]/.test(digits)) return bad(path, "is not valid base64");
  if (Math.floor(digits.length * 0.75) > maxBytes) return bad(path, `is over the limit of ${maxBytes} bytes`);
  return Either.right({ type: "image", data, mimeType });
};

const blocksOf = ({ role, content }: ClientMessage, at: Path, rules: ImageRules): Either.Either<Block[], Issue> => {
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
  return Either.all(
    parts.map((part, index): Either.Either<Block, Issue> => {
      const [type, text, image] = ["type", "text", "image_url"].map((key) => getIn(part, [key]));
      const path = [...at, "content", index];
      if (type === "text" && typeof text === "string") return Either.right({ type, text });
      if (type !== "image_url" || role !== "user") return bad(path, "must be a text part, or a user's image_url part");
      return imageOf(getIn(image, ["url"]) ?? image, [...path, "image_url", "url"], rules);
    }),
  );
};

/** The last message is the turn's. System messages add to the system prompt, wherever they stand. */
export const conversationOf = (
  messages: ReadonlyArray<ClientMessage>,
  rules: ImageRules,
  now: number,
): Either.Either<Pick<TurnRequest, "message" | "images" | "history" | "extraSystemPrompt">, Issue> =>
  Either.gen(function* () {
    const instructions: string[] = [];
    const said: Message[] = [];
    for (const [index, message] of messages.entries()) {
      const content = yield* blocksOf(message, ["messages", index], rules);
      if (message.role === "user") said.push({ role: "user", content, timestamp: now });
      else if (message.role === "assistant") said.push(hostReply(textOf({ content }), now));
      else instructions.push(textOf({ content }));
    }
    const last = said.pop();
    if (last?.role !== "user") return yield* bad(["messages"], "must end with a user's message");
    const images = (last.content as Block[]).filter((block) => block.type === "image");
    if (images.length > MAX_IMAGES) return yield* bad(["messages"], `ends with more than ${MAX_IMAGES} images`);
    if (images.length === 0 && !isText(textOf(last))) return yield* bad(["messages"], "ends with an empty message");
    const extraSystemPrompt = instructions.filter(isText).join("\n\n") || undefined;
    return { message: textOf(last), images, history: said, extraSystemPrompt };
  });
