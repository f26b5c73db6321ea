import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { agentList } from "../../../domain/chat/agent-list.js";
import { imagesOf } from "../../../domain/chat/attachments.js";
import { HISTORY_LIMITS, historyPage } from "../../../domain/chat/history.js";
import { type ChatMessage, DIRECT_CHANNEL, type Sender } from "../../../domain/chat/message.js";
import { standingOf } from "../../../domain/chat/standing.js";
import { readThinking } from "../../../domain/chat/thinking.js";
import { type ChatEvent, shownMessage, waitResultOf } from "../../../domain/chat/wire.js";
import { closedRoster, type Session } from "../../../domain/config/agents.js";
import { mapStrings } from "../../../domain/data.js";
import type { Client } from "../../../domain/gateway/methods.js";
import { historyLength } from "../../../domain/sessions/entry.js";
import { hostReply } from "../../../domain/turns/messages.js";
import { sessionFor } from "../../../domain/turns/request.js";
import { GatewayEvents } from "../../../services/gateway/gateway-events.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { SessionStore } from "../../../services/sessions/session-store.js";
import { Chat } from "../../../services/turns/chat.js";
import { Turns } from "../../../services/turns/turns.js";
import type { ChatOperations } from "../groups/chat.js";
import type { Handlers } from "../handler.js";
import { invalidRequest } from "../refusals.js";
import { type AgentNeeds, agentHandlers } from "./agent.js";

const HISTORY = { limit: 200, ...HISTORY_LIMITS };

/** A user interface's id names the program, and not the person at it. */
const senderOf = ({ connect: { client, scopes } }: Client): Sender => ({
  id: client.mode === "ui" || client.mode === "webchat" ? undefined : client.id,
  scopes,
});

type Said = Pick<ChatMessage, "message" | "agentId" | "sessionKey" | "thinking" | "timeoutMs"> & {
  readonly attachments?: ReadonlyArray<unknown>;
  readonly idempotencyKey?: string;
  readonly suppressCommandInterpretation?: boolean;
};

type Needs = AgentNeeds | GatewayEvents;

export const chatHandlers: Effect.Effect<Handlers<typeof ChatOperations>, never, Needs> = Effect.gen(function* () {
  const chat = yield* Chat;
  const config = yield* HostConfig;
  const clients = yield* GatewayEvents;
  const store = yield* SessionStore;
  const turns = yield* Turns;
  const { maskKnown, redact } = yield* Reporter;

  const sessionOf = (asked: Partial<Session>) => sessionFor(config.roster, asked);

  const send = Effect.fnUntraced(function* (said: Said, client: Client) {
    const { message, agentId, sessionKey, timeoutMs, idempotencyKey } = said;
    yield* sessionFor(closedRoster(config.roster), { agentId, sessionKey });
    const sender = senderOf(client);
    const request = {
      message,
      agentId,
      sessionKey,
      timeoutMs,
      runId: idempotencyKey,
      messageChannel: DIRECT_CHANNEL,
      thinking: yield* readThinking(said.thinking),
      images: yield* imagesOf(said.attachments),
    };
    const { runId, isRepeat } = yield* said.suppressCommandInterpretation
      ? turns.submit({ ...request, senderIsOwner: standingOf(config.settings.commands, { sender }).isOwner })
      : chat.submit({ ...request, sender });
    if (!isRepeat) return { runId, status: "started" as const };
    const isActive = (yield* chat.find({ runId })).length > 0;
    return { runId, status: isActive ? ("in_flight" as const) : waitResultOf(runId, yield* chat.wait(runId)).status };
  });

  return {
    ...(yield* agentHandlers),

    "chat.send": send,

    "sessions.send": Effect.fnUntraced(function* ({ key, ...said }, client) {
      const { agentId, sessionKey } = yield* sessionOf({ agentId: said.agentId, sessionKey: key });
      if (sessionKey !== `agent:${agentId}:main` && !(yield* store.get(sessionKey))) {
        return yield* invalidRequest(`session not found: ${key}`, "Begin it with chat.send.");
      }
      return yield* send({ ...said, sessionKey }, client);
    }),

    "chat.abort": Effect.fnUntraced(function* ({ runId, ...asked }) {
      const runIds = yield* chat.stop({ sessionKey: (yield* sessionOf(asked)).sessionKey, runId });
      return { ok: true as const, aborted: runIds.length > 0, runIds };
    }),

    "sessions.abort": Effect.fnUntraced(function* ({ key, agentId, runId }) {
      if (!key && !runId) return yield* invalidRequest("sessions.abort needs a key or a runId.", "Give one.");
      const sessionKey = key && (yield* sessionOf({ agentId, sessionKey: key })).sessionKey;
      const [abortedRunId = null] = yield* chat.stop({ sessionKey, runId });
      return { ok: true, abortedRunId, status: abortedRunId ? "aborted" : "no-active-run" } as const;
    }),

    "chat.history": Effect.fnUntraced(function* ({ sessionKey, agentId, offset = 0, ...asked }) {
      const { limit = HISTORY.limit, maxChars = HISTORY.maxChars, maxBytes = HISTORY.maxBytes } = asked;
      const entry = yield* store.get((yield* sessionOf({ sessionKey, agentId })).sessionKey);
      const totalMessages = entry ? historyLength(entry) : 0;
      const end = totalMessages - offset;
      const stored = entry && end > 0 ? yield* store.history(entry, Math.max(0, end - limit), end) : [];
      const messages = historyPage(stored, { maxChars, maxBytes: Math.min(maxBytes, HISTORY.maxBytes) }, redact);
      const hasMore = messages.length > 0 && messages.length < end;
      return {
        sessionKey,
        ...(entry && { sessionId: entry.sessionId }),
        ...(entry?.thinkingLevel && { thinkingLevel: entry.thinkingLevel }),
        messages,
        offset,
        ...(hasMore && { nextOffset: offset + messages.length }),
        hasMore,
        totalMessages,
      };
    }),

    "chat.inject": Effect.fnUntraced(function* ({ message, label, ...asked }) {
      const session = yield* sessionOf(asked);
      const text = label ? `[${label}]\n\n${message}` : message;
      const now = yield* Clock.currentTimeMillis;
      const asides = [hostReply(text, now)];
      if (!(yield* store.update(session.sessionKey, (entry) => entry && { entry, asides }))) {
        return yield* invalidRequest(`session not found: ${asked.sessionKey}`, "Begin it with sessions.create.");
      }
      const messageId = crypto.randomUUID();
      const shown = shownMessage(maskKnown(text), now);
      const payload: ChatEvent = { runId: `inject-${messageId}`, ...session, seq: 0, state: "final", message: shown };
      clients.publish({ event: "chat", payload, scope: "operator.read" });
      return { ok: true as const, messageId };
    }),

    "agents.list": () =>
      Effect.sync(() =>
        mapStrings(
          agentList(config.current(), (id) => config.foldersOf(id).workspaceDir),
          maskKnown,
        ),
      ),

    "commands.list": ({ provider }) =>
      Effect.map(chat.commands(provider), (commands) => ({
        commands: commands.map((command) => ({
          ...command,
          nativeName: command.name,
          textAliases: [`/${command.name}`],
          source: command.pluginId ? ("plugin" as const) : ("native" as const),
          scope: "both" as const,
        })),
      })),
  };
});
