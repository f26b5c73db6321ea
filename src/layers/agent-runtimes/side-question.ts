import * as Effect from "effect/Effect";
import { SIDE_QUESTION_TASK } from "../../domain/agent-runtimes/history.js";
import type { Message } from "../../domain/contract/messages.js";
import { copyData } from "../../domain/data.js";
import type { ModelChain } from "../../domain/models/model.js";
import { newEntry } from "../../domain/sessions/entry.js";
import { budgetFor, summaryMessage } from "../../domain/turns/compaction.js";
import { fitted, paired, wellFormed } from "../../domain/turns/context.js";
import { textOf } from "../../domain/turns/messages.js";
import { rewriteFor, rewritten } from "../../domain/turns/transforms.js";
import { TurnError } from "../../domain/turns/turn.js";
import type { AgentRuntimes, RuntimeStep } from "../../services/turns/agent-runtimes.js";
import { passGate } from "../turns/run-prompt.js";
import { firstOf } from "./candidates.js";
import type { Parts } from "./parts.js";
import type { SideQuestion } from "./runtime.js";

const TIMEOUT_MS = 10 * 60_000;

/** Some providers refuse tool calls in a request that offers no tools, so all of the history is told as text. */
const asText = (message: Message): ReadonlyArray<Message> => {
  const text = textOf(message);
  if (text.trim() === "") return [];
  if (message.role === "assistant") return [{ ...message, content: [{ type: "text", text }], stopReason: "stop" }];
  const content = message.role === "user" ? text : `The tool ${message.toolName} gave: ${text}`;
  return [{ role: "user", content, timestamp: message.timestamp }];
};

const askModel = (
  { clock, config, models }: Parts,
  chain: ModelChain,
  { history, prompt, request: { images = [], thinking }, systemPrompt }: SideQuestion,
): RuntimeStep<string> => {
  const { resultChars } = budgetFor(chain[0].contextWindow, config.settings.agents?.defaults?.compaction);
  const messages: ReadonlyArray<Message> = [
    ...fitted(history, resultChars).flatMap(asText),
    { role: "user", content: [{ type: "text", text: prompt }, ...images], timestamp: clock.unsafeCurrentTimeMillis() },
  ];
  return Effect.map(models.complete(chain, { systemPrompt, messages, thinking }), textOf);
};

export const askAside = Effect.fnUntraced(function* (
  parts: Parts,
  given: Parameters<AgentRuntimes["Type"]["askAside"]>[0],
) {
  const { clock, config, hooks, plugins, store } = parts;
  const { agentId, sessionKey, runId, message: prompt, timeoutMs = TIMEOUT_MS } = given;
  const entry = (yield* store.get(sessionKey)) ?? newEntry(given, crypto.randomUUID(), clock.unsafeCurrentTimeMillis());
  const { compaction, sessionId } = entry;
  const stored = yield* store.messages(entry, compaction?.keptFrom);
  const history = paired([
    ...(compaction ? [summaryMessage(compaction.summary, entry.createdAt)] : []),
    ...stored.flatMap((message) => wellFormed(message) ?? []),
  ]);

  // What a plugin keeps from the model must not reach it by this way.
  const asked = { prompt, systemPrompt: SIDE_QUESTION_TASK, messages: copyData([...history]) };
  const { workspaceDir } = config.foldersOf(agentId);
  const context = { agentId, sessionKey, sessionId, runId, workspaceDir, trigger: "user" };
  yield* passGate(hooks, given, asked, context);

  const { registry } = plugins.current();
  const [input = String, output = String] = [rewriteFor(registry, "input"), rewriteFor(registry, "output")];
  const question: SideQuestion = {
    entry,
    runId,
    request: { ...given, timeoutMs, thinking: given.thinking ?? entry.thinkingLevel },
    prompt: input(prompt),
    systemPrompt: input(SIDE_QUESTION_TASK),
    history: history.map((message) => rewritten(message, input)),
  };
  const choice = given.model
    ? { model: given.model }
    : { provider: entry.providerOverride, model: entry.modelOverride };
  const answer = firstOf(parts, { agentId, ...choice }, ({ kind, open }) =>
    kind === "chain"
      ? Effect.flatMap(open, (chain) => askModel(parts, chain, question))
      : Effect.flatMap(open, (runtime) => runtime.askAside(question)),
  );
  const message = `The side question had no answer in ${timeoutMs / 1000} s.`;
  const onTimeout = (): TurnError => new TurnError({ code: "turn_timeout", message, fix: "Ask again." });
  return output(yield* timeoutMs > 0 ? Effect.timeoutFail(answer, { duration: timeoutMs, onTimeout }) : answer);
});
