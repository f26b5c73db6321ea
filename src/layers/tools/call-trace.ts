import * as Effect from "effect/Effect";
import type {
  ApprovalRequest,
  BeforeToolCallEvent,
  BeforeToolCallResult,
  HookOptions,
} from "../../domain/contract/hooks.js";
import type { AgentToolResult, MiddlewareRuntime, ToolResultMiddlewareEvent } from "../../domain/contract/tools.js";
import type { HostUnavailable, ToolError } from "../../domain/errors.js";
import { matchesTool } from "../../domain/hooks/eligibility.js";
import { type Handlers, handlersOf } from "../../domain/hooks/handlers.js";
import type { Handler, Witness } from "../../domain/hooks/rule.js";
import type { CallOptions } from "../../domain/tools/call.js";
import { differences, type Redact, snapshot } from "../../domain/trace/changes.js";
import {
  type Finding,
  middlewareReading,
  policyReading,
  type Reading,
  toolHookReading,
} from "../../domain/trace/readings.js";
import type { Explained, Stage, Verdict } from "../../domain/trace/step.js";
import type { Plugins } from "../../services/plugins/plugins.js";
import { type Draft, draftOf, findingOf, stepOf, stopwatch, witnessOf } from "../hooks/trace.js";
import type { BuiltTool } from "./toolbox.js";

/** The trace of one tool call. It is imported only when a call is to be explained. */

const VERDICTS: Readonly<Record<ToolError["_tag"], Verdict>> = {
  ToolNotFound: "refused",
  InvalidToolCall: "refused",
  ToolBlocked: "blocked",
  ToolFailed: "failed",
  HostUnavailable: "failed",
};

const ENDINGS: ReadonlyArray<Verdict> = ["blocked", "refused", "failed", "threw", "timed-out"];

const failureOf = (error: ToolError): Finding =>
  findingOf(error.code === "tool_approval_timeout" ? "timed-out" : VERDICTS[error._tag], error);

const MARKED: Finding = { verdict: "failed", notes: ["It returned a result that is marked as an error."] };
const WITHHELD = "The result is withheld, since this middleware may have been there to hide part of it.";

/** Each call has its own, which travels with it, so calls that overlap or nest never mix. */
export class CallTrace {
  readonly policies: Witness<BeforeToolCallEvent, BeforeToolCallResult>;
  readonly hooks: { readonly witness: Witness<BeforeToolCallEvent, BeforeToolCallResult> };
  readonly middleware: Witness<ToolResultMiddlewareEvent, { readonly result: AgentToolResult }>;
  private readonly drafts: Draft[] = [];
  private readonly reached = new Set<Stage>();
  /** The host's check that is under way. */
  private check: Draft = { stage: "check", name: "availability", finding: { verdict: "ok" }, startMs: 0 };
  private built: BuiltTool | undefined;
  private args: unknown;

  constructor(
    private readonly toolName: string,
    private readonly now: () => number,
  ) {
    this.policies = this.witness("policy", policyReading);
    this.hooks = { witness: this.witness("hook", toolHookReading) };
    this.middleware = this.witness<ToolResultMiddlewareEvent, { readonly result: AgentToolResult }>(
      "middleware",
      middlewareReading,
    );
  }

  found(built: BuiltTool, args: unknown): void {
    this.built = built;
    this.args = snapshot(args ?? {});
    this.check = { ...this.check, name: "arguments", startMs: this.now() };
  }

  /** The changes are those of the tool's `prepareArguments`. */
  checked(params: unknown): void {
    const endMs = this.now();
    const changes = differences({ params: this.args }, { params: snapshot(params) });
    this.drafts.push({ ...this.check, endMs, finding: { verdict: changes.length > 0 ? "changed" : "ok", changes } });
    this.check = { stage: "check", name: "availability", finding: { verdict: "ok" } };
  }

  approval<E extends ToolError>({ pluginId }: ApprovalRequest, work: Effect.Effect<void, E>): Effect.Effect<void, E> {
    return this.timed({ stage: "approval", name: "approval", pluginId }, work, () => ({ verdict: "allowed" }));
  }

  tool(params: unknown, work: Effect.Effect<AgentToolResult, ToolError>): Effect.Effect<AgentToolResult, ToolError> {
    this.reached.add("tool");
    this.check = { ...this.check, name: "result" };
    const head = { ...this.toolHead(), params: snapshot(params) };
    return this.timed(head, work, ({ isError }) => (isError === true ? MARKED : { verdict: "ok" }));
  }

  /** All the steps: those taken, the host's own refusal if no step accounts for `error`, and those never reached. */
  finish(handlers: Handlers, runtime: MiddlewareRuntime, error?: ToolError): ReadonlyArray<Draft> {
    const { drafts, reached, check } = this;
    const hasEnded = ({ finding }: Draft): boolean => ENDINGS.includes(finding.verdict);
    for (const draft of drafts)
      if (draft.stage === "middleware" && hasEnded(draft)) draft.finding = { ...draft.finding, notes: [WITHHELD] };
    if (error && (error.code === "tool_output_invalid" || !drafts.some(hasEnded))) {
      const pluginId = error._tag === "ToolBlocked" ? error.pluginId : undefined;
      drafts.push({ ...check, pluginId, finding: failureOf(error), endMs: this.now() });
    }
    // A tool that is hidden must look like one that is not there.
    if (!this.built) return drafts;
    const rest = (
      stage: Stage,
      list: ReadonlyArray<Handler<never, never>> = [],
      verdict?: Verdict,
    ): ReadonlyArray<Draft> =>
      reached.has(stage) ? [] : list.map((handler) => draftOf(stage, handler, this.applies, verdict));
    return [
      ...drafts,
      ...rest("policy", handlers.policies),
      ...rest("hook", handlers.hooks.get("before_tool_call")),
      ...(reached.has("tool") ? [] : [{ ...this.toolHead(), finding: { verdict: "skipped" as const } }]),
      ...rest("middleware", handlers.middleware[runtime]),
      ...rest("observer", handlers.hooks.get("after_tool_call"), reached.has("tool") ? "notified" : "skipped"),
    ];
  }

  private readonly applies = (options: HookOptions): boolean => matchesTool(options, { toolName: this.toolName });

  private toolHead(): Omit<Draft, "finding"> {
    return { stage: "tool", name: this.toolName, pluginId: this.built?.pluginId };
  }

  private witness<Event, Result>(stage: Stage, reading: Reading<Event, Result>): Witness<Event, Result> {
    return witnessOf(stage, reading, this.applies, this.now, (drafts) => {
      this.reached.add(stage);
      this.drafts.push(...drafts);
    });
  }

  private timed<A, E extends ToolError>(
    head: Omit<Draft, "finding">,
    work: Effect.Effect<A, E>,
    judge: (value: A) => Finding,
  ): Effect.Effect<A, E> {
    const startMs = this.now();
    const end = (finding: Finding): Effect.Effect<unknown> =>
      Effect.sync(() => this.drafts.push({ ...head, finding, startMs, endMs: this.now() }));
    return Effect.tapBoth(work, {
      onSuccess: (value) => end(judge(value)),
      onFailure: (error) => end(error.code === "tool_failed" ? findingOf("threw", error) : failureOf(error)),
    });
  }
}

export const explainCall = (
  toolName: string,
  { runtime = "openclaw" }: CallOptions,
  plugins: Plugins["Type"],
  redact: Redact,
  call: (trace: CallTrace) => Effect.Effect<AgentToolResult, ToolError>,
): Effect.Effect<Explained, HostUnavailable> =>
  Effect.clockWith((clock) => {
    const trace = new CallTrace(toolName, stopwatch(clock));
    const steps = (error?: ToolError): Explained["trace"] =>
      trace.finish(handlersOf(plugins.current().registry), runtime, error).map((draft) => stepOf(draft, redact));
    return Effect.matchEffect(call(trace), {
      onSuccess: (result) => Effect.succeed({ ok: true as const, result, trace: steps() }),
      onFailure: (error) =>
        error._tag === "HostUnavailable" ? error : Effect.succeed({ ok: false as const, error, trace: steps(error) }),
    });
  });
