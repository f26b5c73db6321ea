import type { ReplyPayload } from "../../../../domain/contract/values.js";
import { hasOutboundReplyContent } from "../text/payloads/content.js";
import { isReasoningReplyPayload } from "../text/payloads/kinds.js";

/** The last reply that says something to the reader. */
export const resolveHeartbeatReplyPayload = (
  replies: ReplyPayload | ReplyPayload[] | undefined,
): ReplyPayload | undefined =>
  [replies ?? []]
    .flat()
    .findLast(
      (reply) => !isReasoningReplyPayload(reply) && (!Array.isArray(replies) || hasOutboundReplyContent(reply)),
    );
