import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { imagesOf } from "../../../domain/chat/attachments.js";
import type { ChatResult } from "../../../domain/chat/message.js";
import { readThinking } from "../../../domain/chat/thinking.js";
import { agentOutcomeOf, maskedResult, waitResultOf } from "../../../domain/chat/wire.js";
import { closedRoster } from "../../../domain/config/agents.js";
import { isText } from "../../../domain/data.js";
import { problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { holdsScope } from "../../../domain/gateway/events.js";
import type { Answer } from "../../../domain/gateway/methods.js";
import { sessionFor, sessionForTurn } from "../../../domain/turns/request.js";
import { Channels } from "../../../services/channels/channels.js";
import { Activity } from "../../../services/host/activity.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Reporter } from "../../../services/host/reporter.js";
import { SessionStore } from "../../../services/sessions/session-store.js";
import { Sessions } from "../../../services/sessions/sessions.js";
import { Chat } from "../../../services/turns/chat.js";
import { Turns } from "../../../services/turns/turns.js";
import type { ChatOperations } from "../groups/chat.js";
import type { Handlers } from "../handler.js";
import { invalidRequest, missingScope } from "../refusals.js";

const WAIT_MS = 30_000;

/** How often the other replicas are asked for a run that none had, and how long the last look at the store may take. */
const LOOK_MS = 500;

export type AgentNeeds =
  Activity | Channels | Chat | HostConfig | Replicas | Reporter | Sessions | SessionStore | Turns;

const lastAnswer = (result: ChatResult): Answer => {
  const { error } = result;
  const payload = agentOutcomeOf(result);
  if (!error) return { ok: true, payload };
  const details = { problem: { code: error.code, fix: error.fix } };
  return { ok: false, payload, error: { code: "UNAVAILABLE", message: error.message, details } };
};

/** `agent` takes every message for the model's, as in OpenClaw. */
export const agentHandlers: Effect.Effect<
  Pick<Handlers<typeof ChatOperations>, "agent" | "agent.wait">,
  never,
  AgentNeeds
> = Effect.gen(function* () {
  const activity = yield* Activity;
  const channels = yield* Channels;
  const reporter = yield* Reporter;
  const chat = yield* Chat;
  const config = yield* HostConfig;
  const { isShared } = yield* Replicas;
  const sessions = yield* Sessions;
  const store = yield* SessionStore;
  const turns = yield* Turns;
  const shown = (result: ChatResult): ChatResult => maskedResult(result, reporter);

  /** An id that no session has names a new one. Only the first use of such an id, or a session's own, reads the list. */
  const keyOfId = Effect.fnUntraced(function* (sessionId: string, agentId: string | undefined) {
    const { sessionKey } = yield* sessionFor(config.roster, { agentId, sessionKey: `explicit:${sessionId}` });
    if (yield* store.get(sessionKey)) return sessionKey;
    return (yield* store.list()).find((entry) => entry.sessionId === sessionId)?.sessionKey ?? sessionKey;
  });

  const onResultOf = (runId: string, tell: (result: ChatResult) => void): (() => void) => {
    const stop = chat.onResult((result) => {
      if (result.runId !== runId) return;
      stop();
      tell(result);
    });
    return stop;
  };

  /** Only this host's results are heard as they come. */
  const storedResult = (runId: string): ReturnType<typeof chat.wait> =>
    Effect.flatMap(chat.wait(runId), (result) => {
      if (result) return Effect.succeed(result);
      return isShared
        ? Effect.delay(
            Effect.suspend(() => storedResult(runId)),
            LOOK_MS,
          )
        : Effect.never;
    });

  /** A server takes a while to answer, and a short wait must not say of a run that has ended that it goes on. */
  const lastLook = Effect.fnUntraced(function* (runId: string) {
    if (!isShared || (yield* chat.find({ runId })).length > 0) return undefined;
    return Option.getOrUndefined(yield* Effect.timeoutOption(chat.wait(runId), LOOK_MS));
  });

  return {
    agent: Effect.fnUntraced(function* (asked, { connect: { scopes } }, answerAgain) {
      const { message, agentId, sessionId, label, timeout, idempotencyKey: runId } = asked;
      const isAdmin = holdsScope(scopes, "operator.admin");
      if ((asked.provider || asked.model) && !isAdmin) return yield* missingScope("operator.admin");
      if (asked.provider && !asked.model) return yield* invalidRequest("provider needs a model.", "Give both.");
      const request = {
        message,
        runId,
        agentId,
        sessionKey: asked.sessionKey || (sessionId && (yield* keyOfId(sessionId, agentId))),
        model: [asked.provider, asked.model].filter(isText).join("/") || undefined,
        thinking: yield* readThinking(asked.thinking),
        images: yield* imagesOf(asked.attachments),
        timeoutMs: timeout && timeout * 1000,
        extraSystemPrompt: asked.extraSystemPrompt,
        messageChannel: asked.channel,
        agentAccountId: asked.accountId,
        senderIsOwner: isAdmin,
        isOneShot: asked.cleanupBundleMcpOnRunEnd,
      };
      const session = yield* sessionForTurn(closedRoster(config.roster), request);
      const address = {
        ...session,
        channel: asked.replyChannel ?? asked.channel,
        to: asked.replyTo ?? asked.to,
        accountId: asked.replyAccountId ?? asked.accountId,
        threadId: asked.threadId,
      };
      // A reply that could go nowhere is not worth a turn.
      if (asked.deliver && !asked.bestEffortDeliver) yield* channels.announce({ ...address, dryRun: true });
      if (label) yield* sessions.ensure(session, { label });

      const isFirst = !turns.active().some((turn) => turn.runId === runId);
      // Listening begins first, since a turn may end before its acceptance is told.
      const tell = (result: ChatResult): void => answerAgain?.(lastAnswer(shown(result)));
      const deliver = (result: ChatResult): void =>
        activity.background(
          Effect.match(channels.announce({ ...address, runId, answer: result.text }), {
            onSuccess: () => tell(result),
            onFailure: (problem) => {
              const error = { ...problemOf(problem), message: `The reply was not delivered: ${problem.message}` };
              reporter.incident({ ...error, level: "warn" });
              tell(asked.bestEffortDeliver ? result : { ...result, status: "error", error });
            },
          }),
        );
      const stop = onResultOf(runId, (result) =>
        (asked.deliver && !result.error && result.text && isFirst ? deliver : tell)(result),
      );
      const { isRepeat, ...accepted } = yield* Effect.onError(turns.submit(request), () => Effect.sync(stop));
      if (!isRepeat || turns.active().some((turn) => turn.runId === runId)) {
        return { ...accepted, status: "accepted" as const };
      }
      stop();
      if ((yield* chat.find({ runId, turnsOnly: true })).length > 0) {
        if (answerAgain) activity.background(Effect.map(chat.wait(runId), (result) => result && tell(result)));
        return { ...accepted, status: "accepted" as const };
      }
      const result = yield* turns.wait(runId);
      return result ? agentOutcomeOf(shown(result)) : { ...accepted, status: "accepted" as const };
    }),

    "agent.wait": ({ runId, timeoutMs = WAIT_MS }) => {
      // The run may be one whose request is still on its way, over another connection.
      const later = Effect.async<ChatResult>((resume) =>
        Effect.sync(onResultOf(runId, (result) => resume(Effect.succeed(result)))),
      );
      return Effect.raceFirst(later, storedResult(runId)).pipe(
        Effect.timeoutOption(Math.max(1, timeoutMs)),
        Effect.flatMap(Option.match({ onSome: Effect.succeed, onNone: () => lastLook(runId) })),
        Effect.map((result) => waitResultOf(runId, result && shown(result))),
      );
    },
  };
});
