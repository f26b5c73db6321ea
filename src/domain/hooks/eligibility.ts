import type { AgentHookContext, HookOptions } from "../contract/hooks.js";
import { canonicalToolName } from "../tools/policy.js";

/** Whether a handler that was registered with these options wants an event. */

export const matchesTool = ({ matcher }: HookOptions, event: { toolName: string }): boolean =>
  !matcher || matcher.some((name) => canonicalToolName(name) === canonicalToolName(event.toolName));

const TRIGGERS: ReadonlyArray<unknown> = ["user", "heartbeat", "cron"];
const DISPATCH_KINDS: ReadonlyArray<unknown> = ["agent", "acp"];

/** A list that is empty, malformed or partly unknown restricts nothing. */
const admits = (list: unknown, known: ReadonlyArray<unknown>, value: unknown): boolean =>
  !Array.isArray(list) || list.length === 0 || list.some((item) => !known.includes(item)) || list.includes(value);

export const matchesTrigger = (options: HookOptions, _event: unknown, { trigger }: AgentHookContext): boolean =>
  admits(options.eligibleTriggers, TRIGGERS, trigger);

/** A dispatch whose kind is not known goes to every handler. */
export const matchesDispatch = (options: HookOptions, _event: unknown, context: Record<string, unknown>): boolean =>
  !DISPATCH_KINDS.includes(context.dispatchKind) ||
  admits(options.eligibleDispatchKinds, DISPATCH_KINDS, context.dispatchKind);

export const hasToolAuthority = (options: HookOptions, _event: unknown, context: AgentHookContext): boolean =>
  !options.requiresToolAuthority || context.toolAuthority !== undefined;
