import type { CodexToolResultHandler } from "../contract/agent-runtimes.js";
import type { BeforeToolCallEvent, PluginHookName } from "../contract/hooks.js";
import type {
  MiddlewareRuntime,
  ToolResultMiddlewareContext,
  ToolResultMiddlewareEvent,
  TrustedToolPolicyContext,
} from "../contract/tools.js";
import { once } from "../once.js";
import { type Registry, registered } from "../registrations/registry.js";
import { runtimesOf } from "../registrations/rows/tools.js";
import { budgetOf, byPriority, type Handler } from "./rule.js";
import { canonicalHookName, hooks } from "./table.js";
import { middlewareRule, trustedPolicyRule } from "./tool-gates.js";

type Middleware = Handler<ToolResultMiddlewareEvent, ToolResultMiddlewareContext>;

/** A registry's handlers, in the order in which they run, each with its time limit. */
export interface Handlers {
  readonly hooks: ReadonlyMap<PluginHookName, ReadonlyArray<Handler<never, never>>>;
  readonly policies: ReadonlyArray<Handler<BeforeToolCallEvent, TrustedToolPolicyContext>>;
  readonly middleware: Readonly<Record<MiddlewareRuntime, ReadonlyArray<Middleware>>>;
}

const hookHandlers = (registry: Registry): Handlers["hooks"] => {
  const byHook = new Map<PluginHookName, Handler<never, never>[]>();
  for (const { owner, args } of registered(registry, "on")) {
    const [name, handler, options] = args;
    const hook = canonicalHookName(name);
    const list = byHook.get(hook) ?? [];
    byHook.set(hook, list);
    const enter = hooks[hook].starts ? owner.launch : owner.enter;
    list.push({
      owner,
      label: name,
      options: options ?? undefined,
      timeoutMs: budgetOf(owner, hook, options?.timeoutMs, hooks[hook].timeoutMs),
      timedAs: hook,
      eventOnly: handler.length === 1,
      call: (event, context) => enter(() => handler(event, context), context),
    });
  }
  return new Map([...byHook].map(([hook, list]) => [hook, byPriority(list)]));
};

const policyHandlers = (registry: Registry): Handlers["policies"] =>
  registered(registry, "registerTrustedToolPolicy")
    .toSorted((a, b) => Number(b.owner.origin === "bundled") - Number(a.owner.origin === "bundled"))
    .map(({ owner, args: [policy] }) => ({
      owner,
      label: `policy ${policy.id}`,
      options: { matcher: policy.matcher },
      timeoutMs: budgetOf(owner, "before_tool_call", undefined, trustedPolicyRule.timeoutMs),
      timedAs: "before_tool_call",
      call: (event, context) => owner.enter(() => policy.evaluate(event, context), context),
    }));

/** Middleware that gives no result may have changed the event's in place, so that one counts as its answer. */
const resultOf = async (answer: unknown, event: ToolResultMiddlewareEvent): Promise<{ result: unknown }> => {
  const { result = event.result } = ((await answer) ?? {}) as { result?: unknown };
  return { result };
};

/** A function that was registered twice runs once, for the tools that either call named. */
const middlewareHandlers = (registry: Registry, runtime: MiddlewareRuntime): ReadonlyArray<Middleware> => {
  const all = registered(registry, "registerAgentToolResultMiddleware").filter(({ args: [, options] }) =>
    runtimesOf(options).includes(runtime),
  );
  return all.flatMap((registration): ReadonlyArray<Middleware> => {
    const { owner, args } = registration;
    const same = all.filter((other) => other.owner === owner && other.args[0] === args[0]);
    if (same[0] !== registration) return [];
    const [handler] = args;
    const matchers = same.map((other) => other.args[1]?.matcher);
    return [
      {
        owner,
        label: "result middleware",
        options: { matcher: matchers.every(Array.isArray) ? matchers.flat() : undefined },
        timeoutMs: budgetOf(owner, "after_tool_call", undefined, middlewareRule.timeoutMs),
        timedAs: "after_tool_call",
        call: (event, context) =>
          resultOf(
            owner.enter(() => handler(event, context), context),
            event,
          ),
      },
    ];
  });
};

/** The older form of middleware for Codex. A factory runs once, when the first result comes. */
const extensionHandlers = (registry: Registry): ReadonlyArray<Middleware> =>
  registered(registry, "registerCodexAppServerExtensionFactory").map(({ owner, args: [factory] }) => {
    const listeners: CodexToolResultHandler[] = [];
    const listen = once(async () =>
      factory({ on: (name, listener) => void (name === "tool_result" && listeners.push(listener)) }),
    );
    const pass = async (event: ToolResultMiddlewareEvent, context: ToolResultMiddlewareContext) => {
      await listen();
      const told = { threadId: context.sessionId, turnId: context.runId, ...event };
      for (const listener of listeners) told.result = (await listener({ ...told }, context))?.result ?? told.result;
      return { result: told.result };
    };
    return {
      owner,
      label: "Codex extension",
      timeoutMs: budgetOf(owner, "after_tool_call", undefined, middlewareRule.timeoutMs),
      timedAs: "after_tool_call",
      call: (event, context) => owner.enter(() => pass(event, context), context),
    };
  });

export const handlersOf = (registry: Registry): Handlers => ({
  hooks: hookHandlers(registry),
  policies: policyHandlers(registry),
  middleware: {
    openclaw: middlewareHandlers(registry, "openclaw"),
    codex: [...middlewareHandlers(registry, "codex"), ...extensionHandlers(registry)],
  },
});
