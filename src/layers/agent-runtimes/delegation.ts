import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberSet from "effect/FiberSet";
import type { AssistantMessage, ToolCall } from "../../domain/contract/messages.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import { isRecord, isText, nestsDeeperThan } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { MAX_ARGUMENT_DEPTH } from "../../domain/tools/call.js";
import { hostReply, toolCallsOf } from "../../domain/turns/messages.js";
import { rewriteFor, rewritten } from "../../domain/turns/transforms.js";
import { TurnError } from "../../domain/turns/turn.js";
import type { Attempt, Delegate, Delegated } from "../../services/turns/agent-runtimes.js";
import type { RunError } from "../../services/turns/runs.js";
import { outcomeOf } from "./outcome.js";
import type { Parts } from "./parts.js";
import type { Runtime, Task } from "./runtime.js";

const argumentsOf = (args: unknown): Pick<ToolCall, "arguments" | "unreadable"> =>
  isRecord(args) && !nestsDeeperThan(args, MAX_ARGUMENT_DEPTH)
    ? { arguments: args }
    : { arguments: {}, unreadable: "they are not a JSON object of a usual depth" };

/** Does around a runtime's own loop what the host does around a model: text transforms, tool calls and the call's hooks. */
export const delegateOf = ({ clock, plugins }: Parts, runtime: Runtime): Delegate => {
  const { api = "", provider, id: model } = runtime.model;
  const now = (): number => clock.unsafeCurrentTimeMillis();
  const saying = (text: string): AssistantMessage => ({ ...hostReply(text, now()), api, provider, model });

  const attempt = Effect.fnUntraced(function* (given: Attempt) {
    const { run, history } = given;
    const { registry } = plugins.current();
    const [input = String, output] = [rewriteFor(registry, "input"), rewriteFor(registry, "output")];
    const calls = yield* FiberSet.make<AgentToolResult, RunError>();
    const fork = yield* FiberSet.runtime(calls)<never>();
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1);
    // A provider refuses a transcript in which two calls share an id.
    const ids = new Set(history.flatMap((m) => (m.role === "assistant" ? toolCallsOf(m).map(({ id }) => id) : [])));
    let [hasActed, isOver] = [false, false];

    const callTool: Task["callTool"] = async ({ id: wanted, name, args }, signal) => {
      if (isOver) throw new Error("The run that this tool was for has ended.");
      signal?.throwIfAborted();
      hasActed = true;
      const id = isText(wanted) && !ids.has(wanted) ? wanted : `call_${crypto.randomUUID().replaceAll("-", "")}`;
      ids.add(id);
      const content = [{ type: "toolCall" as const, id, name, ...argumentsOf(args ?? {}) }];
      const asking = rewritten({ ...saying(""), content, stopReason: "toolUse" as const }, output ?? String);
      const exit = await outcomeOf(fork(Effect.interruptible(oneAtATime(given.callTool(asking)))), signal);
      if (Exit.isFailure(exit)) throw new Error("The call was aborted.");
      const told = exit.value.content.map((block) =>
        block.type === "text" ? { ...block, text: input(block.text) } : block,
      );
      return { ...exit.value, content: told };
    };

    const task: Task = {
      ...given,
      prompt: input(given.prompt),
      systemPrompt: input(given.systemPrompt),
      history: history.map((message) => rewritten(message, input)),
      callTool,
      // A replacement may span two deltas, so with output transforms the text is told only once it is whole.
      onDelta: (kind, delta, isFresh) => {
        if (isOver || output) return;
        hasActed ||= kind === "text";
        given.onDelta(kind, delta, isFresh);
      },
      onEvent: (stream, data) => {
        if (isOver) return;
        hasActed ||= stream === "tool";
        run.emit(stream, data);
      },
      hasActed: () => hasActed,
      isOver: () => isOver,
    };

    const [tell, startedAt] = [run.onRequest(runtime.model), now()];
    // A call whose messages cannot be stored ends the turn.
    const { text, usage, ...kept } = yield* Effect.raceFirst(
      runtime.carryOut(task),
      Effect.zipRight(FiberSet.join(calls), Effect.never),
    ).pipe(
      Effect.onExit((exit) =>
        Effect.sync(() => {
          isOver = true;
          tell({ outcome: Exit.isSuccess(exit) ? "completed" : "error", durationMs: now() - startedAt });
        }),
      ),
      Effect.mapError((error) => (error._tag === "ModelError" && hasActed ? new TurnError(problemOf(error)) : error)),
    );
    return { ...kept, answer: { ...saying((output ?? String)(text)), ...(usage && { usage }) } } satisfies Delegated;
  }, Effect.scoped);

  return { ...runtime, attempt };
};
