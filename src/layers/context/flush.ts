import * as Effect from "effect/Effect";
import { compactionMs } from "../../domain/context/settings.js";
import type { MemoryFlushPlan } from "../../domain/contract/memory.js";
import type { Message, ToolCall } from "../../domain/contract/messages.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import { formatIssues, isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { appendTool, isFlushDue, MAX_NOTE_CHARS, type Pressure, planShape } from "../../domain/memory/flush.js";
import type { ModelChain } from "../../domain/models/model.js";
import type { Registration } from "../../domain/registrations/row.js";
import { leftBy, narrowed, toolFilter } from "../../domain/tools/policy.js";
import { toolCallsOf } from "../../domain/turns/messages.js";
import { paragraphs } from "../../domain/turns/prompt.js";
import { resultMessage } from "../../domain/turns/tool-results.js";
import { rewriteFor, rewritten, rewrittenRequest } from "../../domain/turns/transforms.js";
import type { RunRequest } from "../../domain/turns/turn.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Environment } from "../../services/ports/environment.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { Models } from "../../services/turns/models.js";
import type { Run } from "../../services/turns/runs.js";
import { type GateNeeds, makeGates } from "../tools/gates.js";

interface FlushJob {
  readonly holder: Registration<"registerMemoryCapability">;
  readonly run: Run;
  readonly request: RunRequest;
  readonly chain: ModelChain;
  readonly systemPrompt: string;
  readonly messages: ReadonlyArray<Message>;
  readonly pressure: Pressure;
}

export type FlushNeeds = Environment | GateNeeds | HostConfig | Models | Plugins | PromptFiles;

const MAX_ROUNDS = 5;

const WRITE = { name: "write", pluginId: undefined, optional: false };

type Failure = Pick<Problem, "message">;

/**
 * Has the model save notes, if the memory plugin's plan says that it is time, and tells whether it was. Nothing of that
 * turn is stored or shown, and its failure is only logged.
 */
export const makeFlush: Effect.Effect<(job: FlushJob) => Effect.Effect<boolean>, never, FlushNeeds> = Effect.gen(
  function* () {
    const config = yield* HostConfig;
    const { resolvePath } = yield* Environment;
    const files = yield* PromptFiles;
    const models = yield* Models;
    const plugins = yield* Plugins;
    const reporter = yield* Reporter;
    const passGates = yield* makeGates;
    const clock = yield* Effect.clock;
    const now = (): number => clock.unsafeCurrentTimeMillis();

    const mayWrite = ({ run, request: { toolsAllow, toolPolicies = [] } }: FlushJob): boolean =>
      !toolFilter(config.settings, config.roster.agents.get(run.entry.agentId)?.tools, false)(WRITE) &&
      toolsAllow?.length !== 0 &&
      toolPolicies.reduce((left, policy) => leftBy(policy, left), narrowed([WRITE], toolsAllow)).length > 0;

    const planFor = ({ holder: { owner, args }, pressure }: FlushJob): Effect.Effect<MemoryFlushPlan | null, Failure> =>
      Effect.try({
        try: () => {
          const params = { cfg: config.current(), nowMs: now(), contextWindowTokens: pressure.contextWindow };
          const plan = owner.enter(() => args[0].flushPlanResolver?.(params)) ?? null;
          const issue = plan && planShape(plan);
          if (issue) throw new Error(formatIssues([issue], ["plan"]));
          return plan;
        },
        catch: owner.explain,
      });

    const warn = ({ holder }: FlushJob, { message }: Failure): void =>
      reporter.incident({
        level: "warn",
        code: "memory_flush_failed",
        pluginId: holder.owner.id,
        message: `Notes were not saved before compaction: ${message}`,
        fix: "Mend the cause, or set agents.defaults.compaction.memoryFlush.enabled to false.",
      });

    const write = Effect.fnUntraced(function* ({ run }: FlushJob, { relativePath }: MemoryFlushPlan, call: ToolCall) {
      const refuse = (message: string) => Effect.fail<Failure>({ message });
      if (call.name !== WRITE.name) return yield* refuse(`Only the tool "write" can be used now.`);
      const { agentId, sessionKey, sessionId } = run.entry;
      const caller = { agentId, sessionKey, sessionId, runId: run.runId, toolCallId: call.id };
      const { path = relativePath, content } = yield* passGates(
        call.arguments,
        { ...caller, toolName: call.name },
        caller,
      );
      const { workspaceDir } = config.foldersOf(agentId);
      if (!isText(path) || resolvePath(workspaceDir, path) !== resolvePath(workspaceDir, relativePath)) {
        return yield* refuse(`Only ${relativePath} can be written now.`);
      }
      if (!isText(content) || content.length > MAX_NOTE_CHARS) {
        return yield* refuse(`content must be text of at most ${MAX_NOTE_CHARS} characters.`);
      }
      yield* files.appendInside(workspaceDir, relativePath, content);
    });

    const play = Effect.fnUntraced(function* (job: FlushJob, plan: MemoryFlushPlan) {
      const { agentId } = job.run.entry;
      const chain: ModelChain = isText(plan.model)
        ? [(yield* models.resolve({ agentId, model: plan.model }))[0]]
        : job.chain;
      const { registry } = plugins.current();
      const systemPrompt = paragraphs(job.systemPrompt, plan.systemPrompt);
      const tools = [appendTool(plan.relativePath)];
      const messages: Message[] = [...job.messages, { role: "user", content: plan.prompt, timestamp: now() }];
      const said = (text: string, isError = false): AgentToolResult => ({
        content: [{ type: "text", text }],
        details: {},
        isError,
      });
      for (let round = 0; round < MAX_ROUNDS; round++) {
        const request = rewrittenRequest(
          { systemPrompt, messages: [...messages], tools },
          rewriteFor(registry, "input"),
        );
        const answer = rewritten(yield* models.complete(chain, request), rewriteFor(registry, "output") ?? String);
        if (toolCallsOf(answer).length === 0) return;
        messages.push(answer);
        for (const call of toolCallsOf(answer)) {
          const result = yield* write(job, plan, call).pipe(
            Effect.tapError((failure) => Effect.sync(() => warn(job, failure))),
            Effect.match({ onSuccess: () => said("Added."), onFailure: ({ message }) => said(message, true) }),
          );
          messages.push(resultMessage(call, result, now()));
        }
      }
    });

    return (job) =>
      Effect.gen(function* () {
        const plan = yield* planFor(job);
        if (!plan || !isFlushDue(plan, job.pressure) || !mayWrite(job)) return false;
        const duration = compactionMs(config.settings.agents?.defaults?.compaction);
        const onTimeout = (): Failure => ({ message: `it took over ${duration / 1000} s.` });
        yield* Effect.timeoutFail(play(job, plan), { duration, onTimeout });
        return true;
      }).pipe(
        // It counts as done, or each request until the next compaction would pay for it again.
        Effect.catchAll((failure) =>
          Effect.as(
            Effect.sync(() => warn(job, failure)),
            true,
          ),
        ),
      );
  },
);
