import { materializeRequesterScopedMcpToolsForHarnessRun } from "openclaw/plugin-sdk/agent-harness-runtime";
import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { listRegisteredPluginAgentPromptGuidance } from "openclaw/plugin-sdk/plugin-runtime";
import { Thread } from "./thread.js";

/** As Codex's app server, it takes only the guidance that was written for one. */
const instructions = (): string[] =>
  listRegisteredPluginAgentPromptGuidance({ surface: "codex_app_server", includeLegacyGlobalGuidance: false });

export default definePluginEntry({
  id: "shared-thread",
  name: "Shared thread",
  description: "A harness whose one thread serves all of a session's senders",
  register(api) {
    const threads = new Map<string, Thread>();

    api.registerAgentHarness({
      id: "shared-thread",
      label: "Shared thread",
      supports: ({ provider }) => ({ supported: provider === "thread" }),

      async runAttempt({ sessionId, sessionKey, senderId, agentAccountId, messageChannel, toolsAllow, ...run }) {
        // The specs are the same for every sender. The calls are made as this one.
        const scoped = await materializeRequesterScopedMcpToolsForHarnessRun({
          sessionId,
          sessionKey,
          requesterSenderId: senderId,
          agentAccountId,
          messageChannel,
          toolsAllow,
        });
        try {
          const names = [...run.tools, ...(scoped?.advertisedTools ?? [])].map(({ name }) => name);
          const known = threads.get(sessionId);
          const thread = known?.toolNames.join() === names.join() ? known : new Thread(instructions(), names);
          threads.set(sessionId, thread);
          const tools = [...run.tools, ...(scoped?.tools ?? [])];
          const text = await thread.answer(senderId ?? "owner", run.prompt, tools, run.abortSignal);
          run.onPartialReply({ text });
          return { terminal: { kind: "ok" }, assistantTexts: [text] };
        } finally {
          await scoped?.dispose();
        }
      },

      reset: ({ sessionId = "" }) => void threads.delete(sessionId),
      dispose: () => threads.clear(),
    });
  },
});
