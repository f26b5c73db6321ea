/** The events that `api.registerHook` hears. */

import { requireHost } from "../require-host.js";

export interface InternalHookEvent {
  type: string;
  action: string;
  sessionKey: string;
  context: Record<string, unknown>;
  timestamp: Date;
  messages: string[];
}

export const createInternalHookEvent = (
  type: string,
  action: string,
  sessionKey: string,
  context: Record<string, unknown> = {},
): InternalHookEvent => ({ type, action, sessionKey, context, timestamp: new Date(), messages: [] });

export const triggerInternalHook = async ({ type, action, context, sessionKey }: InternalHookEvent): Promise<void> =>
  requireHost("triggerInternalHook").channels.sendInternal(`${type}:${action}`, context, sessionKey);

/** A test of an event's name, and of the types of the members that its handlers rely on. */
const eventTest =
  (name: string, members: Record<string, "string" | "boolean">) =>
  ({ type, action, context }: InternalHookEvent): boolean =>
    `${type}:${action}` === name && Object.entries(members).every(([key, kind]) => typeof context?.[key] === kind);

export const isMessageReceivedEvent = eventTest("message:received", {
  from: "string",
  content: "string",
  channelId: "string",
});

export const isMessageSentEvent = eventTest("message:sent", {
  to: "string",
  content: "string",
  channelId: "string",
  success: "boolean",
});

export const isMessageTranscribedEvent = eventTest("message:transcribed", {
  transcript: "string",
  channelId: "string",
});

export const isMessagePreprocessedEvent = eventTest("message:preprocessed", { channelId: "string" });

export const isGatewayStartupEvent = eventTest("gateway:startup", {});
