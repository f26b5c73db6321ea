import { mkdirSync } from "node:fs";
import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import type { Untyped } from "../../../../domain/contract/values.js";
import { copyData, formatIssues } from "../../../../domain/data.js";
import type { Rule } from "../../../../domain/hooks/rule.js";
import { hooks } from "../../../../domain/hooks/table.js";
import { middlewareRule, trustedPolicyRule } from "../../../../domain/hooks/tool-gates.js";
import { labelOf } from "../../../../domain/registrations/judge.js";
import { type Registry, registered } from "../../../../domain/registrations/registry.js";
import type { Shape } from "../../../../domain/shape.js";
import { messageOf } from "../../../../domain/text.js";
import { canonicalToolName } from "../../../../domain/tools/policy.js";
import { ignoreRejection, isThenable } from "../../../../layers/bridge/plugin-call.js";
import { CronAccess } from "../../../../services/cron/cron-access.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { attempt, CALL_MS, causeIn, lacksSurroundings, readThrown, tooLate, withoutPlace } from "../calls.js";
import { forAll } from "../property.js";
import { toolsOf, validInputs } from "../tools/laws.js";
import { toolResult } from "../tools/results.js";
import type { Breach, Laws, Subject, Trial } from "../trial.js";
import { parameterNamesIn, phrasesIn, sourceOf, wordsIn } from "../words.js";
import { looksLikeDecision, policyAnswer } from "./answers.js";
import { type Occasion, record, type ToolCall, textsWith } from "./events.js";
import { LIFE_HOOKS, type MadeUpHook, type Sample, samplesOf } from "./samples.js";

/** A hook's handler, a trusted policy or middleware. */
interface Handler {
  readonly label: string;
  readonly hears: MadeUpHook | "middleware";
  readonly rule: Pick<Rule<never, never, never>, "run" | "failure" | "strict">;
  /** In place of the one that goes with what it hears. */
  readonly answer?: Shape;
  readonly options: { readonly matcher?: ReadonlyArray<string>; readonly eligibleTriggers?: ReadonlyArray<string> };
  readonly code: unknown;
  readonly call: (event: Untyped, context: Untyped) => unknown;
}

const isMadeUp = (hook: string): hook is MadeUpHook => !LIFE_HOOKS.some((name) => name === hook);

const handlersIn = (registry: Registry): ReadonlyArray<Handler> => [
  ...registered(registry, "on").flatMap(({ args: [hook, call, options] }): Handler[] => {
    if (!isMadeUp(hook)) return [];
    const label = labelOf("on", [hook]);
    return [{ label, hears: hook, rule: hooks[hook], options: options ?? {}, code: call, call }];
  }),
  ...registered(registry, "registerTrustedToolPolicy").map(
    ({ method, names, args: [policy] }): Handler => ({
      label: labelOf(method, names),
      hears: "before_tool_call",
      rule: trustedPolicyRule,
      answer: policyAnswer,
      options: policy,
      code: policy.evaluate,
      call: (event, context) => policy.evaluate(event, { ...context, getSessionExtension: () => undefined }),
    }),
  ),
  ...registered(registry, "registerAgentToolResultMiddleware").map(
    ({ method, args: [call, options] }): Handler => ({
      label: method,
      hears: "middleware",
      rule: middlewareRule,
      options: options ?? {},
      code: call,
      call,
    }),
  ),
];

/** No plugin can know this tool, so a handler must cope with whatever its params are. */
const STRANGER = "another_tool";

type KnownTools = ReadonlyMap<string, fc.Arbitrary<unknown>>;

const usualTools = (text: fc.Arbitrary<string>): KnownTools =>
  new Map([
    ["exec", record({ command: text }, { workdir: fc.constant("work") })],
    ["read", record({ path: text })],
    ["write", record({ path: text, content: text })],
    ["web_search", record({ query: text })],
    ["web_fetch", record({ url: fc.constant("https://site.invalid/") })],
  ]);

const callsFor = ({ options: { matcher } }: Handler, known: KnownTools, source: string, text: fc.Arbitrary<string>) => {
  const guessed = record({}, Object.fromEntries(parameterNamesIn(source).map((name) => [name, text])));
  const callOf = (toolName: string): fc.Arbitrary<ToolCall> =>
    (known.get(canonicalToolName(toolName)) ?? guessed).map((params) => ({ toolName, params }));
  const groups = matcher ? [matcher] : [[STRANGER], [...known.keys()], wordsIn(source)];
  const choices = groups.filter((names) => names.length > 0).map((names) => fc.oneof(...names.map(callOf)));
  return fc.oneof({ withCrossShrink: true }, ...choices);
};

const wrongAnswer = (message: string, fix: string): Breach => ({ code: "contract_hook_result", message, fix });

const judgeAnswer = (
  { rule, hears }: Handler,
  shape: Shape | undefined,
  answer: unknown,
  { event }: Occasion,
): Breach | undefined => {
  if (!shape) {
    const ignored = wrongAnswer("This hook only observes, so its answer is ignored.", "Use a hook that decides.");
    return looksLikeDecision(answer) ? { ...ignored, level: "warn" } : undefined;
  }
  const hasOpinion = rule.strict ? answer !== undefined : Boolean(answer);
  const issue = hasOpinion ? shape(answer) : undefined;
  // Middleware may change the result in place.
  const marred = hears === "middleware" && !hasOpinion ? toolResult(event.result) : undefined;
  const fault = issue ? formatIssues([issue], ["answer"]) : marred && formatIssues([marred], ["event", "result"]);
  return fault
    ? wrongAnswer(`An answer must have the right fields and types, but ${fault}.`, "Correct it, or return nothing.")
    : undefined;
};

/** What only a running host can put in a context. */
const liveContext = ({ service }: Subject, hears: Handler["hears"]): object => {
  const config = service(HostConfig).current();
  if (hears === "cron_changed") return { config, getCron: () => service(CronAccess).current().cron };
  if (hears !== "reply_dispatch") return {};
  const sent = { tool: 0, block: 0, final: 0 };
  const send = (kind: keyof typeof sent) => () => ++sent[kind] > 0;
  const dispatcher = {
    ...{ sendToolResult: send("tool"), sendBlockReply: send("block"), sendFinalReply: send("final") },
    ...{ getQueuedCounts: () => ({ ...sent }), waitForIdle: async () => {}, markComplete() {} },
  };
  return { cfg: config, dispatcher, recordProcessed() {}, markIdle() {} };
};

const tryHandler = async (trial: Trial, subject: Subject, handler: Handler, own: KnownTools, workspace: string) => {
  const { owner, files } = subject.loaded();
  const { label, hears, rule, options } = handler;
  const limitMs = trial.options.timeoutMs ?? CALL_MS;
  const [near, far] = [sourceOf([handler.code]), sourceOf([], files)];
  // The handler's own words are the likelier, so they are drawn from as often as all the rest.
  const text = fc.oneof(...[near, far].map((source) => textsWith([...phrasesIn(source), ...wordsIn(source)])));
  const known = new Map([...usualTools(text), ...own]);
  const calls = fc.oneof(...[near, near + far].map((source) => callsFor(handler, known, source, text)));
  const sample: Sample = samplesOf(text, calls, workspace)[hears];
  const trigger = hears === "before_agent_reply" ? options.eligibleTriggers?.[0] : undefined;

  const test = async (given: Occasion): Promise<Breach | undefined> => {
    const occasion = copyData(given);
    let isPromise = false;
    const ending = await attempt(trial, limitMs, (abortSignal) => {
      const context = { ...occasion.context, ...liveContext(subject, hears), ...(trigger && { trigger }), abortSignal };
      const answer = owner.enter(() => handler.call(occasion.event, context));
      isPromise = rule.run === "sync" && isThenable(answer);
      return isPromise ? ignoreRejection(answer) : answer;
    });
    if (isPromise)
      return wrongAnswer("This hook cannot wait, so its handler must not return a promise.", "Make it synchronous.");
    if (ending.is === "late") return tooLate("A handler", limitMs, ending.excuse);
    if (ending.is === "returned")
      return Either.getOrElse(
        Either.try(() => judgeAnswer(handler, handler.answer ?? sample.answer, ending.value, occasion)),
        (error) => wrongAnswer(`Its answer cannot be read: ${messageOf(error)}`, "Return plain data."),
      );

    const { name, message, location, isCrash } = readThrown(trial, owner, ending.thrown);
    const { toolName = STRANGER } = given.event;
    const areParamsGuessed = toolName !== STRANGER && !known.has(canonicalToolName(String(toolName)));
    // A guard that throws blocks, which it may mean to.
    const isExcused = isCrash
      ? areParamsGuessed
      : rule.failure === "closed" || lacksSurroundings(trial, ending.thrown) || lacksSurroundings(trial, message);
    return {
      level: isExcused ? "warn" : "error",
      code: "contract_crashed",
      message: `A handler must not throw on a valid event, but it threw ${name}: ${message}`,
      fix: "Handle this event. To refuse something, say so in the answer.",
      location,
    };
  };

  await forAll(trial, {
    about: label,
    inputs: sample.occasions,
    // Most of a handler's branches are behind a word or a tool's name.
    runs: trial.runs * 2,
    show: (occasion) => JSON.stringify(occasion).replaceAll(JSON.stringify(workspace), '"<workspace>"'),
    test,
  });
};

export const hookLaws: Laws = async (trial) => {
  const { logs } = await trial.withHost(async (subject) => {
    const handlers = handlersIn(subject.registry());
    if (handlers.length === 0) return subject.rig;
    const config = subject.service(HostConfig);
    const { workspaceDir } = config.foldersOf(config.roster.defaultId);
    mkdirSync(workspaceDir, { recursive: true });
    const own = new Map<string, fc.Arbitrary<unknown>>();
    for (const { name, parameters } of await toolsOf(trial, subject, () => {})) {
      const inputs = validInputs(parameters);
      if (inputs) own.set(canonicalToolName(name), inputs);
    }
    for (const handler of handlers) await tryHandler(trial, subject, handler, own, workspaceDir);
    return subject.rig;
  });

  for (const { diagnostic } of logs) {
    const { code, pluginId, registration = "", location, message = "" } = diagnostic ?? {};
    if (code !== "hook_failed" && code !== "hook_timeout") continue;
    if (pluginId !== trial.candidate.manifest.id || isMadeUp(registration)) continue;
    trial.report({
      level: lacksSurroundings(trial, causeIn({ message })) ? "warn" : "error",
      code: code === "hook_failed" ? "contract_crashed" : "contract_timeout",
      message: `A handler must settle without throwing. ${withoutPlace({ message, location })}`,
      fix: "Mend the handler, or give it the config that it needs.",
      location,
    });
  }
};
