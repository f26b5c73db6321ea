import type { HookApi, InternalHookOptions } from "../../contract/hooks.js";
import { isRecord, isText } from "../../data.js";
import { whyUnheard } from "../../hooks/internal.js";
import { hooks, isHookName } from "../../hooks/table.js";
import { entryKey } from "../../plugins/enablement.js";
import { notPortable } from "../../plugins/gaps.js";
import { mayReadConversation, mayWritePrompt, type Owner } from "../../plugins/owner.js";
import { anything, args, either, filledListOf, func, object, string, text } from "../../shape.js";
import { nearest } from "../../text.js";
import { type Refusal, type Rows, toolMatcher } from "../row.js";

const withoutGrant = (owner: Owner, grant: string, what: string): Refusal => ({
  level: "warn",
  code: "registration_not_granted",
  message: `Refused: this hook ${what}, and the config does not allow that.`,
  fix: `Set ${entryKey(owner.id, "hooks", grant)} to true.`,
});

const gateHook = (owner: Owner, name: string): Refusal | undefined => {
  if (!isHookName(name)) {
    const guess = nearest(name, Object.keys(hooks));
    const fix = name.includes(":")
      ? "Internal events take api.registerHook."
      : guess
        ? `Did you mean "${guess}"?`
        : "See the compatibility page for the hooks that there are.";
    return { level: "warn", code: "hook_unknown", message: "Refused: no hook has this name.", fix };
  }
  const { gate } = hooks[name];
  if (gate === "conversation" && !mayReadConversation(owner)) {
    return withoutGrant(owner, "allowConversationAccess", "reads the conversation");
  }
  if (gate !== "prompt" || mayWritePrompt(owner)) return undefined;
  const grant = owner.hooks.allowPromptInjection === false ? "allowPromptInjection" : "allowConversationAccess";
  return withoutGrant(owner, grant, "changes the prompt");
};

/** A misspelling of such a hook's name counts too. */
const isGuard = (name: unknown): boolean => {
  const meant = isHookName(name) ? name : isText(name) ? nearest(name, Object.keys(hooks)) : undefined;
  return meant === "before_tool_call";
};

const internalName = (options: InternalHookOptions | undefined): string | undefined =>
  [options?.entry?.hook?.name, options?.name].find(isText)?.trim();

export const hookRows: Rows<HookApi> = {
  on: {
    shape: args({
      name: string,
      handler: func,
      options: either(isRecord, object({ matcher: toolMatcher }), anything),
    }),
    names: (name) => [name],
    gate: gateHook,
    caveats: (_owner, name) => {
      const { replacedBy } = hooks[name];
      return replacedBy
        ? [notPortable(`hook ${name}`, `The hook ${name} has been removed.`, `Use ${replacedBy}.`)]
        : [];
    },
    duplicate: "accumulate",
    guards: isGuard,
    inactive: (name) => hooks[name].inactive,
  },
  registerHook: {
    shape: args({ events: either(Array.isArray, filledListOf(text), text), handler: func }),
    names: (_events, _handler, options) => [internalName(options) ?? []].flat(),
    gate: (_owner, _events, _handler, options) =>
      internalName(options)
        ? undefined
        : {
            code: "registration_invalid",
            message: "registerHook needs options.name.",
            fix: "Pass { name }.",
            throws: true,
          },
    duplicate: "first-wins",
    inactive: (events) => whyUnheard([events].flat()),
    listedAs: "hookNames",
  },
};
