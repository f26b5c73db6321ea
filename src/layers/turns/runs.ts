import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { AgentToolResult, MiddlewareRuntime } from "../../domain/contract/tools.js";
import { copyData, isText } from "../../domain/data.js";
import type { CallReport } from "../../domain/models/model.js";
import { registered } from "../../domain/registrations/registry.js";
import type { StorageError } from "../../domain/storage/records.js";
import { isOwner } from "../../domain/tools/call.js";
import { lifecycleEnd } from "../../domain/turns/events.js";
import { sessionFor } from "../../domain/turns/request.js";
import { failureAsResult } from "../../domain/turns/tool-results.js";
import { HostConfig } from "../../services/host/host-config.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Tools } from "../../services/plugins/tools.js";
import { Storage } from "../../services/ports/storage.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { type ModelName, type Run, Runs } from "../../services/turns/runs.js";
import { within } from "../bridge/deadline.js";
import { guardOf } from "../replicas/fence.js";
import type { EndingNeeds } from "../sessions/ending.js";
import { makeRollover } from "../sessions/rollover.js";
import { GUARD, type GuardedOptions } from "../tools/execute.js";
import { badArguments, notFound } from "../tools/failures.js";
import { makeRunPrompt, type RunBasis, type RunPromptNeeds } from "./run-prompt.js";

const MAX_REVISIONS = 3;

/** The wait has an end, since the plugin that is being handed over may itself be waiting for the run. */
const HANDOVER_WAIT_MS = 5_000;

export const runsLayer: Layer.Layer<Runs, never, AgentEvents | EndingNeeds | RunPromptNeeds | Sessions | Storage> =
  Layer.effect(
    Runs,
    Effect.gen(function* () {
      const config = yield* HostConfig;
      const events = yield* AgentEvents;
      const hooks = yield* HookDecisions;
      const mcp = yield* McpConnections;
      const plugins = yield* Plugins;
      const sessions = yield* Sessions;
      const storage = yield* Storage;
      const tools = yield* Tools;
      const rollOver = yield* makeRollover;
      const promptStepsOf = yield* makeRunPrompt;
      const clock = yield* Effect.clock;

      /** A run had better not begin while a plugin is stopped. It does while one drains, since the drain may wait for it. */
      const hooksReady = Effect.suspend(() => {
        const pause = plugins.handover() && plugins.pauseFor(registered(plugins.current().registry, "on"), true);
        return pause ? within(HANDOVER_WAIT_MS, pause) : Effect.void;
      });

      const stepsOf = (basis: RunBasis, guard: Effect.Effect<void, StorageError> | undefined): Omit<Run, "claim"> => {
        const { entry, caller, context } = basis;
        const { agentId, sessionKey, sessionId } = entry;
        const { runId } = caller;
        const promptSteps = promptStepsOf(basis);
        const startedAt = clock.unsafeCurrentTimeMillis();
        const revisions: string[] = [];
        let offered = new Set<string>();
        let asked: { readonly provider: string; readonly model: string } | undefined;
        let runtime: MiddlewareRuntime | undefined;
        let requests = 0;

        const emit: Run["emit"] = (stream, data) =>
          events.emit({ runId, stream, data, agentId, sessionKey, sessionId });

        const onRequest = ({ provider, id: model, api, contextWindow }: ModelName) => {
          asked = { provider, model };
          const callId = `${runId}:model:${++requests}`;
          const call = { runId, callId, ...asked, sessionKey, sessionId, api, contextTokenBudget: contextWindow };
          hooks.notify("model_call_started", call, context);
          return (report: CallReport) => hooks.notify("model_call_ended", { ...call, ...report }, context);
        };

        const callTool: Run["callTool"] = Effect.fnUntraced(function* ({
          id: toolCallId,
          name,
          arguments: args,
          unreadable,
        }) {
          const tell = (phase: string, more: object): void => emit("tool", { phase, name, toolCallId, ...more });
          const onUpdate = (partialResult: AgentToolResult): void => tell("update", { partialResult });
          const options: GuardedOptions = { ...caller, toolCallId, onUpdate, runtime, [GUARD]: guard };
          tell("start", { args });
          // A model can name any tool, and only those of this run may be called.
          const outcome = !offered.has(name)
            ? notFound(name, "")
            : unreadable === undefined
              ? tools.invoke(name, args, options)
              : badArguments(name, [], unreadable);
          const result = yield* Effect.catchAll(outcome, (error) => Effect.succeed(failureAsResult(name, error)));
          tell("result", { isError: result.isError === true, result });
          return result;
        });

        const review: Run["review"] = Effect.fnUntraced(function* (lastAssistantMessage, messages) {
          if (!hooks.has("before_agent_finalize") || revisions.length >= MAX_REVISIONS) return undefined;
          const event = { sessionId, runId, ...asked, lastAssistantMessage, messages: copyData([...messages]) };
          const { result } = yield* hooks.run(
            "before_agent_finalize",
            { ...event, stopHookActive: revisions.length > 0 },
            context,
          );
          if (result?.action !== "revise") return undefined;
          const { reason, retry } = result;
          const key = retry ? `retry ${retry.idempotencyKey ?? retry.instruction}` : "";
          if (retry && revisions.filter((other) => other === key).length >= (retry.maxAttempts ?? 1)) return undefined;
          revisions.push(key);
          return [...new Set([reason, retry?.instruction].filter(isText))].join("\n\n");
        });

        const end: Run["end"] = ({ messages, texts, usage, stopReason, error }) => {
          const endedAt = clock.unsafeCurrentTimeMillis();
          // As in OpenClaw, these two are about a model's work, and a run that asked none has neither.
          if (asked && (hooks.has("agent_end") || hooks.has("llm_output"))) {
            const copy = copyData([...messages]);
            const outcome = {
              success: !error,
              ...(error && { error: error.message }),
              durationMs: endedAt - startedAt,
            };
            hooks.notify("agent_end", { messages: copy, runId, ...outcome }, context);
            const { cost: _cost, totalTokens: total, ...tokens } = usage ?? {};
            const lastAssistant = copy.findLast(({ role }) => role === "assistant");
            const output = { assistantTexts: [...texts], lastAssistant, ...(usage && { usage: { ...tokens, total } }) };
            hooks.notify("llm_output", { runId, sessionId, ...asked, ...output }, context);
          }
          emit("lifecycle", lifecycleEnd({ stopReason, error, startedAt, endedAt }));
        };

        emit("lifecycle", { phase: "start", startedAt });
        return {
          runId,
          entry,
          context,
          caller,
          emit,
          ...promptSteps,
          prepare: (input) =>
            Effect.tap(promptSteps.prepare(input), (prepared) => {
              offered = new Set(prepared.tools.map(({ name }) => name));
              runtime = input.runtime?.middleware;
              asked = { provider: input.model.provider, model: input.model.id };
            }),
          onRequest,
          callTool,
          review,
          end,
        };
      };

      return {
        open: Effect.fnUntraced(function* (request, gate) {
          const session = yield* sessionFor(config.roster, request);
          const claim = yield* sessions.hold(session.sessionKey, gate);
          const guard = storage.link && guardOf(storage, claim, clock);
          yield* hooksReady;
          const { runId = crypto.randomUUID(), trigger = "user", jobId, spawnedBy } = request;
          const { messageChannel, agentAccountId, conversation } = request;
          const found = yield* sessions.ensure(session, spawnedBy ? { spawnedBy } : {}, claim);
          const entry = trigger === "user" ? yield* rollOver(found, claim) : found;
          const ids = { ...session, sessionId: entry.sessionId, runId };
          const context = {
            ...ids,
            workspaceDir: config.foldersOf(session.agentId).workspaceDir,
            trigger,
            ...(jobId && { jobId }),
            ...(messageChannel && { channel: messageChannel, messageProvider: messageChannel }),
            ...(conversation && {
              channelId: conversation.conversationId,
              chatId: conversation.conversationId,
              senderId: request.requesterSenderId,
            }),
          };
          if (request.isOneShot || entry.spawnedBy)
            yield* Effect.addFinalizer(() => mcp.endSession(session.sessionKey));
          const isAttended = trigger !== "cron" && trigger !== "heartbeat" && !entry.spawnedBy;
          const requesterSenderId = isAttended ? request.requesterSenderId : undefined;
          const senderIsOwner = request.requesterSenderId ? isOwner(request) : request.senderIsOwner;
          const caller = { ...ids, messageChannel, agentAccountId, requesterSenderId, senderIsOwner, conversation };
          return { ...stepsOf({ request, entry, caller, context }, guard), claim };
        }),
      };
    }),
  );
