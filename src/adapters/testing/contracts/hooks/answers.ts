/** What each kind of handler may answer. */
import * as Either from "effect/Either";
import { questionOf } from "../../../../domain/approvals/question.js";
import type { ApprovalRequest, HookResult, PluginHookName } from "../../../../domain/contract/hooks.js";
import { isRecord } from "../../../../domain/data.js";
import {
  all,
  anything,
  boolean,
  either,
  func,
  listOf,
  number,
  object,
  oneOf,
  optional,
  recordOf,
  type Shape,
  string,
  text,
} from "../../../../domain/shape.js";
import { nearest } from "../../../../domain/text.js";
import { toolResult } from "../tools/results.js";

type Fields = Readonly<Record<string, Shape>>;

/** The host drops a field that it does not know, so the plugin's wish would be lost without a word. */
const only =
  (names: ReadonlyArray<string>): Shape =>
  (value) => {
    const [stray] =
      Object.entries(isRecord(value) ? value : {}).find(
        ([key, member]) => member !== undefined && !names.includes(key),
      ) ?? [];
    if (stray === undefined) return undefined;
    const guess = nearest(stray, names) ?? names.find((name) => name.toLowerCase().includes(stray.toLowerCase()));
    const hint = guess ? `did you mean "${guess}"?` : `there are ${names.join(", ")}`;
    return { path: [stray], message: `is no field of this answer (${hint})` };
  };

const maybe = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).map(([name, shape]) => [name, optional(shape)]));

const exactly = (optionals: Fields, required: Fields = {}): Shape =>
  all(only(Object.keys({ ...required, ...optionals })), object({ ...required, ...maybe(optionals) }));

const approval = all(
  exactly({
    ...{ title: anything, description: anything, severity: anything, scope: anything, allowedDecisions: anything },
    ...{ timeoutMs: number, timeoutReason: string, timeoutBehavior: string, pluginId: string, onResolution: func },
  }),
  (request) => Either.getOrUndefined(Either.flip(questionOf(request as ApprovalRequest, { toolName: "tool" })))?.[0],
);

const toolCall = { params: object(), block: boolean, blockReason: string, requireApproval: approval };
const context = { prependContext: string, appendContext: string };
const overrides = { providerOverride: string, modelOverride: string };
const prompt = {
  ...context,
  systemPrompt: string,
  prependSystemContext: string,
  appendSystemContext: string,
  toolsAllow: listOf(string),
};
const handled = { handled: boolean };
const reply = object(maybe({ text: string, mediaUrl: string, mediaUrls: listOf(string) }));
const message = object({ role: string });
const origin = exactly({ channel: string, accountId: string, to: string, threadId: anything });
const finding = object({ ruleId: string, severity: oneOf("info", "warn", "critical"), message: string });

const has = (key: string, wanted: string) => (value: unknown) => isRecord(value) && value[key] === wanted;

type Deciding = { [Name in PluginHookName]: HookResult<Name> extends object ? Name : never }[PluginHookName];

/** A deciding hook that has no row here does not compile. */
const DECIDING: Readonly<Record<Deciding, Shape>> = {
  inbound_claim: exactly({ reply }, handled),
  before_dispatch: exactly({ text: string }, handled),
  reply_dispatch: exactly({ queuedFinal: boolean, counts: recordOf(number) }, handled),
  reply_payload_sending: exactly({ payload: reply, cancel: boolean, reason: string }),
  message_sending: exactly({ content: string, cancel: boolean, cancelReason: string, metadata: object() }),
  before_agent_reply: exactly({ reply, reason: string }, handled),
  before_model_resolve: exactly(overrides),
  agent_turn_prepare: exactly(context),
  heartbeat_prompt_contribution: exactly(context),
  before_prompt_build: exactly(prompt),
  before_agent_start: exactly({ ...overrides, ...prompt }),
  before_agent_run: either(
    has("outcome", "pass"),
    exactly({}, { outcome: anything }),
    exactly({ message: text, category: text, metadata: object() }, { outcome: oneOf("pass", "block"), reason: text }),
  ),
  before_agent_finalize: exactly({
    action: oneOf("continue", "revise", "finalize"),
    reason: string,
    retry: exactly({ idempotencyKey: string, maxAttempts: number }, { instruction: string }),
  }),
  before_tool_call: exactly(toolCall),
  resolve_exec_env: recordOf(string),
  tool_result_persist: exactly({ message }),
  before_message_write: exactly({ message, block: boolean }),
  subagent_spawning: exactly(
    { threadBindingReady: boolean, deliveryOrigin: origin, error: string },
    { status: oneOf("ok", "error") },
  ),
  subagent_delivery_target: exactly({ origin }),
  before_install: exactly({ findings: listOf(finding), block: boolean, blockReason: string }),
  skill_proposal_evaluate: exactly({
    ...{ decision: oneOf("pass", "revise", "block"), decisionReason: string, summary: string },
    ...{ findings: listOf(object()), metrics: object(), evaluatorVersion: string, mode: string },
  }),
};

/** Nothing for a hook that only observes. */
export const answerOf = (hook: PluginHookName): Shape | undefined => DECIDING[hook as Deciding];

export const policyAnswer: Shape = exactly({ ...toolCall, allow: boolean, reason: string });

export const middlewareAnswer: Shape = exactly({ result: toolResult });

const DECISIONS = ["block", "cancel", "handled", "requireApproval", ...Object.keys({ ...prompt, ...overrides })];

/** An observer may return anything by the way, but not this. */
export const looksLikeDecision = (answer: unknown): boolean =>
  isRecord(answer) && DECISIONS.some((field) => Boolean(answer[field]));
