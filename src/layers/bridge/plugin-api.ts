import type { OpenClawPluginApi, PluginFields } from "../../domain/contract/api.js";
import type { ActionApi } from "../../domain/contract/sessions.js";
import { isRecord } from "../../domain/data.js";
import { about, type Diagnostic, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { entryKey } from "../../domain/plugins/enablement.js";
import { mayWritePrompt, type Owner } from "../../domain/plugins/owner.js";
import { actions } from "../../domain/registrations/actions.js";
import { guessLabel, inactiveProblem, judge } from "../../domain/registrations/judge.js";
import { type Pass, RUNTIME_PASSES } from "../../domain/registrations/modes.js";
import type { Group, Method } from "../../domain/registrations/row.js";
import type { Draft, Report } from "../../domain/registrations/snapshot.js";
import { methods, rowFor } from "../../domain/registrations/table.js";
import type { Disposal } from "./disposal.js";
import type { Misses } from "./misses.js";
import { plainError } from "./plugin-call.js";

const LATE: Problem = {
  code: "registration_late",
  message: "Refused: register() had already ended.",
  fix: "Make the call inside register(), and await what comes before it.",
};

const NOT_LIVE = "this load of the plugin is not serving";
const NOT_GRANTED = "Refused: the config does not let this plugin change the prompt.";

interface ApiParts {
  readonly misses: Misses;
  readonly disposal: Disposal;
  readonly actionsFor: (owner: Owner) => Partial<ActionApi> | undefined;
}

type Member = (...args: ReadonlyArray<unknown>) => unknown;

/** Builds `api` from the tables. It knows no method by name. */
export const buildApi = (
  owner: Owner,
  pass: Pass,
  fields: PluginFields,
  draft: Draft,
  report: Report,
  { misses, disposal, actionsFor }: ApiParts,
): OpenClawPluginApi => {
  const reportHere = (level: Diagnostic["level"], problem: Problem, label: string): Problem => {
    const located = { ...problem, location: owner.explain(new Error()).location };
    report(about(owner, level, located, label));
    return located;
  };

  const register =
    (method: Method): Member =>
    (...args) => {
      if (!draft.open) return void reportHere("error", LATE, guessLabel(method, args));
      const isGuard = rowFor(method).guards?.(args[0]);
      if (isGuard) draft.guards.add(method);
      const verdict = judge(owner, pass, method, args);
      if (verdict.kind === "skipped") return undefined;
      if (verdict.kind === "refused") {
        const { refusal, label } = verdict;
        if (refusal.throws) throw plainError(refusal);
        const problem = reportHere(refusal.level ?? "error", refusal, label);
        if (isGuard) draft.refusedGuard ??= problem;
        return undefined;
      }
      draft.registrations.push(verdict.registration);
      draft.caveats.push(...verdict.caveats.map((caveat) => about(owner, "warn", caveat)));
      return rowFor(method).returns?.(owner, ...verdict.registration.args);
    };

  const act =
    (name: keyof ActionApi): Member =>
    (...args) => {
      const { writesPrompt, refuse } = actions[name];
      const refused = (problem: Problem): unknown => {
        report(about(owner, "warn", problem, `${name}()`));
        return (refuse as Member)(problem.message, ...args);
      };
      if (writesPrompt && !mayWritePrompt(owner)) {
        const fix = `Take the false values out of ${entryKey(owner.id, "hooks")}.`;
        return refused({ code: "registration_not_granted", message: NOT_GRANTED, fix });
      }
      const live = RUNTIME_PASSES.includes(pass) ? actionsFor(owner) : undefined;
      const action = live?.[name] as Member | undefined;
      if (action) return action(...args);
      return refused(inactiveProblem(NOT_LIVE));
    };

  const api: Record<string, unknown> = { ...fields, lifecycle: misses.watch(disposal.forPlugin(), "api.lifecycle") };
  /** A flat alias is the very function that its group has, so only what it is called on tells them apart. */
  const notingFlatCalls = (name: string, member: Member, group: Group): Member =>
    function (this: unknown, ...args) {
      if (isRecord(this) && "registrationMode" in this && !draft.flatCalls.has(name)) {
        draft.flatCalls.set(name, { group, location: owner.explain(new Error()).location });
      }
      return member(...args);
    };
  const add = (name: string, plain: Member, group: Group | undefined): void => {
    const member = group ? notingFlatCalls(name, plain, group) : plain;
    api[name] = member;
    let holder = api;
    let path = "api";
    for (const step of group?.split(".") ?? []) {
      path += `.${step}`;
      if (!Object.hasOwn(holder, step)) holder[step] = misses.watch({}, path);
      holder = holder[step] as Record<string, unknown>;
    }
    holder[name] = member;
  };
  for (const method of methods) add(method, register(method), rowFor(method).group);
  for (const name of Object.keys(actions) as (keyof ActionApi)[]) add(name, act(name), actions[name].group);
  return misses.watch(api, "api") as unknown as OpenClawPluginApi;
};
