import type { Context } from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import { openRun, type RunEnding, type RunOptions, type RunPlan } from "../../layers/turns/own-loop.js";
import type { HostServices, Ports } from "../../services/all.js";
import { check } from "./argument-checks.js";
import type { Settle } from "./settle.js";

/** One turn of an application's own loop. It holds its session until it ends. */
export interface Run extends RunPlan, AsyncDisposable {
  /** A call that is refused or fails gives a result with `isError`, which tells the model why. */
  callTool(
    name: string,
    args?: unknown,
    options?: { readonly toolCallId?: string; readonly signal?: AbortSignal },
  ): Promise<AgentToolResult>;
  /** Put it around each request to the model, for the `model_call_*` hooks. */
  modelCall<A>(request: () => PromiseLike<A>): Promise<A>;
  /** Before accepting a final answer: a plugin's instruction for one more pass, if it has one. */
  review(text: string): Promise<string | undefined>;
  /** Only the first call counts. Disposing of a run that has not ended aborts it. */
  end(ending?: RunEnding): Promise<void>;
}

export const openPromiseRun = async (
  services: Context<HostServices | Ports>,
  settle: Settle,
  { signal, ...options }: RunOptions & { readonly signal?: AbortSignal },
): Promise<Run> => {
  const scope = Effect.runSync(Scope.make());
  const close = Scope.close(scope, Exit.void);
  const opening = openRun(options).pipe(
    Scope.extend(scope),
    Effect.provide(services),
    Effect.onError(() => close),
  );
  const { callTool, modelCall, review, end, ...plan } = await settle(opening, signal);
  return {
    ...plan,
    callTool: async (name, args, call = {}) => {
      check.callInRun(name, call);
      return settle(callTool(name, args, call.toolCallId), call.signal);
    },
    modelCall: (request) => settle(modelCall(Effect.promise(async () => request()))),
    review: (text) => settle(review(text)),
    end: async (ending) => {
      check.endRun(ending);
      return settle(Effect.ensuring(end(ending), close));
    },
    [Symbol.asyncDispose]: () => settle(close),
  };
};
