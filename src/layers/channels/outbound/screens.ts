import * as Effect from "effect/Effect";
import { outgoingContext } from "../../../domain/channels/hook-events.js";
import { isEmpty, mediaIn } from "../../../domain/channels/replies.js";
import type { Screens } from "../../../services/channels/channels.js";
import { Activity } from "../../../services/host/activity.js";
import { HookDecisions } from "../../../services/plugins/hook-decisions.js";
import { InternalHooks } from "../../../services/plugins/internal-hooks.js";
import type { ChannelParts } from "../parts.js";

export const makeScreens = Effect.fnUntraced(function* (parts: ChannelParts) {
  const activity = yield* Activity;
  const hooks = yield* HookDecisions;
  const internal = yield* InternalHooks;

  return {
    payload: (payload, kind, going) => {
      const { channel, sessionKey, runId } = going;
      const event = { payload, kind, channel, sessionKey, runId };
      return Effect.map(hooks.run("reply_payload_sending", event, outgoingContext(going)), ({ result }) => {
        const left = result?.payload ?? payload;
        return result?.cancel || isEmpty(left) ? undefined : left;
      });
    },

    message: (payload, going) => {
      const { channel, accountId, to, threadId } = going;
      const event = {
        to,
        content: payload.text ?? "",
        replyToId: payload.replyToId ?? going.replyToId,
        threadId,
        metadata: { channel, accountId, mediaUrls: mediaIn(payload), ...going.metadata },
      };
      return Effect.map(hooks.run("message_sending", event, outgoingContext(going)), ({ result }) => {
        const left = typeof result?.content === "string" ? { ...payload, text: result.content } : payload;
        return result?.cancel || isEmpty(left) ? undefined : left;
      });
    },

    sent: (outcome, going) => {
      const { channel, accountId, to, sessionKey } = going;
      const context = outgoingContext(going);
      if (outcome.success) parts.activity.recordActivity({ channel, accountId, direction: "outbound" });
      hooks.notify("message_sent", { to, ...outcome, sessionKey }, context);
      if (!internal.has("message:sent")) return;
      activity.background(internal.send("message:sent", { ...context, to, ...outcome }, sessionKey));
    },
  } satisfies Screens;
});
