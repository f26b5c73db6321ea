import * as Effect from "effect/Effect";
import { problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { Capabilities } from "../../../services/capabilities/capabilities.js";
import { Reporter } from "../../../services/host/reporter.js";
import type { Exchange } from "./exchange.js";

/** The other failures say that the user has not asked for transcripts here. */
const WORTH_TELLING = ["capability_failed", "capability_input_invalid"];

/** The channel's own transcript, else that of the first audio attachment. Without one, the turn goes on all the same. */
export const makeTranscriber = Effect.zipWith(
  Capabilities,
  Reporter,
  ({ work }, reporter) =>
    ({ message, session }: Exchange): Effect.Effect<string | undefined> => {
      const audio = message.media.find(({ contentType }) => contentType?.startsWith("audio/"));
      const filePath = audio?.path ?? audio?.url;
      if (message.transcript || !filePath) return Effect.succeed(message.transcript);
      const { agentId, sessionKey } = session;
      const scopeContext = { sessionKey, channel: message.conversation.channel, chatType: message.chatType };
      const params = { filePath, mime: audio?.contentType, agentId, scopeContext };
      return Effect.match(
        Effect.flatMap(work, ({ understand }) => understand("audio", params, { by: "channel" })),
        {
          onSuccess: ({ result }) => result,
          onFailure: (problem) => {
            if (WORTH_TELLING.includes(problem.code)) reporter.incident({ ...problemOf(problem), level: "warn" });
            return undefined;
          },
        },
      );
    },
);
