import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { ChatResult } from "../../domain/chat/message.js";
import type { AgentMessage } from "../../domain/contract/values.js";
import { copyData } from "../../domain/data.js";
import { messageOf } from "../../domain/text.js";
import type { AgentEvent } from "../../domain/turns/events.js";
import { sessionFor } from "../../domain/turns/request.js";
import { TurnError, type TurnRequest } from "../../domain/turns/turn.js";
import type { HostServices } from "../../services/all.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { Chat } from "../../services/turns/chat.js";
import { check } from "./argument-checks.js";
import type { Settle } from "./settle.js";

export interface SendOptions extends Omit<TurnRequest, "message"> {
  /** Hears the turn as it goes: its text, piece by piece, and its tool calls. */
  readonly onEvent?: (event: AgentEvent) => void;
  readonly signal?: AbortSignal;
}

export interface HostChat {
  /** Runs a command, or else a turn, and rejects if that does not end well. Aborting rejects with the signal's reason. */
  send(message: string, options?: SendOptions): Promise<ChatResult>;
  /** A session's whole transcript, oldest first. */
  history(session?: Pick<SendOptions, "agentId" | "sessionKey">): Promise<ReadonlyArray<AgentMessage>>;
}

export const promiseChat = (services: Context.Context<HostServices>, settle: Settle): HostChat => ({
  send: async (message, options = {}) => {
    check.send(message, options);
    const { onEvent, signal, runId = crypto.randomUUID(), ...request } = options;
    const hear = (event: AgentEvent): void => {
      try {
        if (event.runId === runId) onEvent?.(copyData(event));
      } catch (thrown) {
        Context.get(services, Reporter).log({
          level: "error",
          source: "host",
          message: `onEvent: ${messageOf(thrown)}`,
        });
      }
    };
    const unsubscribe = onEvent && Context.get(services, AgentEvents).subscribe(hear);
    const sent = Context.get(services, Chat).send({ ...request, runId, message });
    const result = await settle(sent, signal).finally(unsubscribe);
    if (result.error) throw new TurnError(result.error);
    return result;
  },
  history: async (session = {}) => {
    check.list(session);
    const store = Context.get(services, SessionStore);
    const entry = Effect.flatMap(sessionFor(Context.get(services, HostConfig).roster, session), ({ sessionKey }) =>
      store.get(sessionKey),
    );
    return settle(Effect.flatMap(entry, (found) => (found ? store.messages(found) : Effect.succeed([]))));
  },
});
