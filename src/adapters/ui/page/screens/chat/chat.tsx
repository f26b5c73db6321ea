import * as Either from "effect/Either";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { resolveSession } from "../../../../../domain/config/agents.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Loaded, Notice } from "../../parts/states.js";
import { goTo, linkTo } from "../../shell/route.js";
import type { ScreenProps } from "../all.js";
import { Descriptors } from "../descriptors/descriptors.js";
import { Composer } from "./composer.js";
import { type Conversation, newId, useConversation } from "./conversation.js";
import { Log } from "./log.js";
import "./chat.css";

const Session = ({ sessionKey }: { readonly sessionKey: string }): VNode => {
  const mayWrite = useGateway().can("operator.write");
  const conversation = useConversation(sessionKey);
  const { transcript, error, reload } = conversation;
  const [sentCount, setSentCount] = useState(0);
  const isBusy = transcript.runs.some(({ isOver }) => !isOver);
  const send: Conversation["send"] = (message, runId) => {
    setSentCount((count) => count + 1);
    return conversation.send(message, runId);
  };
  return (
    <Loaded query={{ data: transcript.history, error, reload }}>
      {({ sessionId }) => (
        <>
          <Log key={sessionId} conversation={conversation} isBusy={isBusy} sentCount={sentCount} />
          <div class="chat-run">
            {transcript.lastTurnId !== undefined && <Descriptors surface="run" sessionKey={sessionKey} />}
          </div>
          {mayWrite ? (
            <Composer sessionKey={sessionKey} isBusy={isBusy} send={send} />
          ) : (
            <Notice tone="plain" title="This sign-in may only read">
              To send messages, sign out, and sign in again with more access.
            </Notice>
          )}
        </>
      )}
    </Loaded>
  );
};

export const ChatScreen = ({ route: [asked] }: ScreenProps): VNode => {
  const mayWrite = useGateway().can("operator.write");
  const health = useCall("health", {});
  const { agents = [], defaultAgentId: defaultId = "" } = health.data ?? {};
  // Events name a session by its full key. It is for the gateway to refuse an agent that it lacks.
  const { agentId, sessionKey } = Either.getOrThrow(
    resolveSession({ defaultId, agents: new Map() }, { sessionKey: asked }),
  );
  const actions = (
    <>
      {agents.length > 1 && (
        <nav class="chat-agents row" aria-label="Agents">
          <span class="quiet">Agent</span>
          {agents.map(({ agentId: id }) => (
            <a key={id} href={linkTo("chat", `agent:${id}:main`)} aria-current={id === agentId}>
              {id}
            </a>
          ))}
        </nav>
      )}
      {mayWrite && (
        <button type="button" onClick={() => goTo("chat", `agent:${agentId}:dashboard:${newId(4)}`)}>
          New session
        </button>
      )}
    </>
  );
  const about = (
    <>
      Session <a href={linkTo("sessions", sessionKey)}>{sessionKey}</a>
    </>
  );
  return (
    <Screen title="Chat" {...(health.data && { about, actions })}>
      <Loaded query={health}>{() => <Session key={sessionKey} sessionKey={sessionKey} />}</Loaded>
    </Screen>
  );
};
