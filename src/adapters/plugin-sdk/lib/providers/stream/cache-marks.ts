/** Claude caches a request up to each block that has `cache_control`, also behind a chat completions proxy. */
import type { Open } from "../../../../../domain/contract/values.js";
import { splitSystemPromptCacheBoundary } from "../transport/prompt-cache.js";
import { blocksOf, messagesOf } from "./payload-patch.js";

type Mark = { type: "ephemeral"; ttl?: "1h" };

export const markFor = (retention: unknown): Mark | null =>
  retention === "none" ? null : { type: "ephemeral", ...(retention === "long" && { ttl: "1h" }) };

const isSystem = ({ role }: Open): boolean => role === "system" || role === "developer";

const isText = ({ type }: Open): boolean => type === "text";

const markLast = (message: Open | undefined, mark: Mark, fits = isText): void => {
  if (typeof message?.content === "string") message.content = [{ type: "text", text: message.content }];
  const block = message && blocksOf(message).findLast(fits);
  if (block) block.cache_control = mark;
};

/** The API refuses a mark on thinking. */
const unmarkThinking = (payload: Open): void => {
  for (const block of messagesOf(payload).flatMap(blocksOf)) {
    if (block.type === "thinking" || block.type === "redacted_thinking") delete block.cache_control;
  }
};

/** Marks the system prompt. */
export const applyAnthropicEphemeralCacheControlMarkers = (payload: Open, mark = markFor("short")): void => {
  if (mark) for (const message of messagesOf(payload).filter(isSystem)) markLast(message, mark, () => true);
  unmarkThinking(payload);
};

const markStablePart = (system: Open, mark: Mark): void => {
  const parts = typeof system.content === "string" ? splitSystemPromptCacheBoundary(system.content) : undefined;
  if (parts) system.content = parts.stablePrefix;
  markLast(system, mark);
  if (parts?.dynamicSuffix) system.content.push({ type: "text", text: parts.dynamicSuffix });
};

/** Marks the tools, the stable part of the system prompt, and the newest message that is not the model's. */
export const applyCompletionsAnthropicCacheControl = (
  payload: Open,
  mark = markFor("short"),
  unmarkedIndexes?: ReadonlySet<number>,
  markTools = true,
  markMessages = true,
): void => {
  unmarkThinking(payload);
  const messages = messagesOf(payload);
  // The API allows four marks, so a request that has some is left as it is.
  if (!mark || messages.flatMap(blocksOf).some((block) => block.cache_control)) return;
  if (markTools && payload.tools?.length) payload.tools.at(-1).cache_control = mark;
  if (!markMessages) return;
  const system = messages.find(isSystem);
  if (system) markStablePart(system, mark);
  const isCandidate = (message: Open, index: number): boolean =>
    ["user", "tool"].includes(message.role) &&
    !unmarkedIndexes?.has(index) &&
    (typeof message.content === "string" || blocksOf(message).some(isText));
  markLast(messages.findLast(isCandidate), mark);
};
