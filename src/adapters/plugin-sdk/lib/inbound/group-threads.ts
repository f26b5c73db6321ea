/** OpenClaw can have several agents answer in one chat. In Chela a chat has one, so no chat is a group thread. */
import type { Open } from "../../../../domain/contract/values.js";
import { isAcpSessionKey } from "../routing/session-keys.js";

export const isGroupThreadRouteExclusive = (params: { sessionKey?: string; acpBinding?: boolean }): boolean =>
  params.acpBinding === true || isAcpSessionKey(params.sessionKey);

export const resolveGroupThreadConfig = (_chat: Open): undefined => undefined;

export const resolveGroupThreadMentionFacts = (_message: Open): undefined => undefined;

export const getGroupThreadDeliverySession = (): undefined => undefined;
