import type { BeforeToolCallEvent, PluginHookName, ToolHookContext } from "../contract/hooks.js";
import type { MiddlewareRuntime, ToolResultMiddlewareContext, ToolResultMiddlewareEvent } from "../contract/tools.js";
import { type Registry, registered } from "../registrations/registry.js";
import { runtimesOf } from "../registrations/rows/tools.js";
import { budgetOf, byPriority, type Handler } from "./rule.js";
import { canonicalHookName, hooks } from "./table.js";
import { middlewareRule, trustedPolicyRule } from "./tool-gates.js";

type Middleware = Handler<ToolResultMiddlewareEvent, ToolResultMiddlewareContext>;

/** A registry's handlers, in the order in which they run, each with its time limit. */
export interface Handlers {
  readonly hooks: ReadonlyMap<PluginHookName, ReadonlyArray<Handler<never, never>>>;
  readonly policies: ReadonlyArray<Handler<BeforeToolCallEvent, ToolHookContext>>;
  readonly middleware: Readonly<Record<MiddlewareRuntime, ReadonlyArray<Middleware>>>;
}

const hookHandlers = (registry: Registry): Handlers["hooks"] => {
  const byHook = new Map<PluginHookName, Handler<never, never>[]>();
  for (const { owner, args } of registered(registry, "on")) {
    const [name, handler, options] = args;
    const hook = canonicalHookName(name);
    const list = byHook.get(hook) ?? [];
    byHook.set(hook, list);
    list.push({
      owner,
      label: name,
      options: options ?? undefined,
      timeoutMs: budgetOf(owner, hook, options?.timeoutMs, hooks[hook].timeoutMs),
      call: (event, context) => owner.enter(() => handler(event, context)),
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
      timeoutMs: budgetOf(owner, "before_tool_call", undefined, trustedPolicyRule.timeoutMs),
      call: (event, context) => owner.enter(() => policy.evaluate(event, context)),
    }));

/** A function that was registered twice runs once. */
const middlewareHandlers = (registry: Registry, runtime: MiddlewareRuntime): ReadonlyArray<Middleware> =>
  registered(registry, "registerAgentToolResultMiddleware")
    .filter(({ args: [, options] }) => runtimesOf(options).includes(runtime))
    .filter(
      ({ owner, args }, index, all) =>
        all.findIndex((other) => other.owner === owner && other.args[0] === args[0]) === index,
    )
    .map(({ owner, args: [handler] }) => ({
      owner,
      label: "result middleware",
      timeoutMs: budgetOf(owner, "after_tool_call", undefined, middlewareRule.timeoutMs),
      call: (event, context) => owner.enter(() => handler(event, context)),
    }));

export const handlersOf = (registry: Registry): Handlers => ({
  hooks: hookHandlers(registry),
  policies: policyHandlers(registry),
  middleware: { openclaw: middlewareHandlers(registry, "openclaw"), codex: middlewareHandlers(registry, "codex") },
});
