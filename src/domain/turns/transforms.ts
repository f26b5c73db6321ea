import type { Message } from "../contract/messages.js";
import type { TextTransforms } from "../contract/providers.js";
import { isRecord } from "../data.js";
import type { ModelRequest } from "../models/model.js";
import { type Registry, registered } from "../registrations/registry.js";

type Rewrite = (text: string) => string;

/** Nothing if there are no replacements. */
export const rewriteWith = (all: TextTransforms["input"] = []): Rewrite | undefined =>
  all.length === 0 ? undefined : (text) => all.reduce((soFar, { from, to }) => soFar.replace(from, to), text);

/** All plugins' replacements for one direction, in load order. Nothing if there are none. */
export const rewriteFor = (registry: Registry, direction: keyof TextTransforms): Rewrite | undefined =>
  rewriteWith(registered(registry, "registerTextTransforms").flatMap(({ args: [given] }) => given[direction] ?? []));

const inValues = (value: unknown, rewrite: Rewrite): unknown => {
  if (typeof value === "string") return rewrite(value);
  if (Array.isArray(value)) return value.map((item) => inValues(item, rewrite));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inValues(member, rewrite)]));
};

/** Thinking stays as it is, since a provider checks it against its signature. */
export const rewritten = <M extends Message>(message: M, rewrite: Rewrite): M => ({
  ...message,
  content:
    typeof message.content === "string"
      ? rewrite(message.content)
      : message.content.map((block) => {
          if (block.type === "toolCall") return { ...block, arguments: inValues(block.arguments, rewrite) };
          return block.type === "text" ? { ...block, text: rewrite(block.text) } : block;
        }),
});

export const rewrittenRequest = (request: ModelRequest, rewrite: Rewrite | undefined): ModelRequest =>
  rewrite
    ? {
        ...request,
        systemPrompt: request.systemPrompt && rewrite(request.systemPrompt),
        messages: request.messages.map((message) => rewritten(message, rewrite)),
      }
    : request;
