import type {
  HookContext,
  HookEvent,
  HookResult,
  ModelOverride,
  PluginHookName,
  PromptBuildResult,
  PromptContext,
} from "../contract/hooks.js";
import { copyData } from "../data.js";
import { inactive } from "../inactive.js";
import { mayWritePrompt } from "../plugins/owner.js";
import { hasToolAuthority, matchesDispatch, matchesTool, matchesTrigger } from "./eligibility.js";
import {
  claim,
  concat,
  fields,
  first,
  intersect,
  join,
  last,
  mergeFinalize,
  mergePayload,
  mergeSpawning,
  mergeToolCall,
  mergeVerdict,
  mergeWrite,
  raised,
  replacement,
  untrusted,
} from "./merges.js";
import type { Rule } from "./rule.js";

interface HookRow<Event, Context, Result> extends Rule<Event, Context, Result> {
  /** The grant that a plugin needs to register for it. */
  readonly gate?: "prompt" | "conversation";
  /** Why Chela never fires it. An embedding application still can. */
  readonly inactive?: string;
  /** Its handlers start work that outlives them, whose stray faults should name the plugin. */
  readonly starts?: true;
  /** Its handlers are run as this hook's. */
  readonly aliasOf?: PluginHookName;
  /** Today's OpenClaw has dropped it, in favour of this. */
  readonly replacedBy?: string;
}

type RowOf<Name extends PluginHookName> = HookRow<HookEvent<Name>, HookContext<Name>, HookResult<Name>>;

const observe = { run: "parallel", failure: "open" } as const;
const decide = { run: "sequence", failure: "open" } as const;
const guard = { run: "sequence", failure: "closed", timeoutMs: 15_000 } as const;
const claims = { ...decide, merge: claim, ends: (result: { handled: boolean }) => Boolean(result.handled) } as const;

const blocked = (result: { block?: boolean }): boolean => result.block === true;
const cancelled = (result: { cancel?: boolean }): boolean => result.cancel === true;

const overrides = { providerOverride: first, modelOverride: first };
const context = { prependContext: join, appendContext: join };
const prompt = {
  ...context,
  systemPrompt: first,
  prependSystemContext: join,
  appendSystemContext: join,
  toolsAllow: intersect,
};
const mergeOverrides = fields<ModelOverride>(overrides);
const mergeContext = fields<PromptContext>(context);
const mergeStart = fields<ModelOverride & PromptBuildResult>({ ...overrides, ...prompt });

const latestMessage = <Event extends { message: unknown }>(event: Event, soFar?: { message?: unknown }): Event =>
  soFar?.message ? { ...event, message: soFar.message } : event;

const skills = inactive.never("skill workshop");

/**
 * One row per hook. A new hook is its types in `contract/hooks.ts`, and a row here. The compiler then asks for its
 * row in the test kit's `samples.ts`, which stays apart so that a host does not load it.
 */
export const hooks: { readonly [Name in PluginHookName]: RowOf<Name> } = {
  before_tool_call: {
    ...guard,
    merge: mergeToolCall,
    ends: blocked,
    // A copy each, so that the only way to change a call is to answer.
    eventFor: (event) => copyData(event),
    applies: matchesTool,
  },
  after_tool_call: { ...observe, applies: matchesTool },
  resolve_exec_env: {
    ...decide,
    timeoutMs: 15_000,
    merge: (soFar, answer) => ({ ...soFar, ...answer }),
    inactive: inactive.never("exec tool of its own"),
  },
  tool_result_persist: {
    run: "sync",
    failure: "open",
    merge: fields({ message: replacement }),
    eventFor: latestMessage,
  },
  before_message_write: {
    run: "sync",
    failure: "open",
    merge: mergeWrite,
    ends: blocked,
    eventFor: latestMessage,
  },

  inbound_claim: claims,
  channel_pairing_requested: { ...observe, timeoutMs: 2_000 },
  message_received: observe,
  before_dispatch: claims,
  reply_dispatch: { ...claims, applies: matchesDispatch },
  reply_payload_sending: {
    ...decide,
    timeoutMs: 15_000,
    merge: mergePayload,
    ends: cancelled,
    eventFor: (event, soFar) => ({ ...event, payload: copyData(untrusted(soFar?.payload ?? event.payload)) }),
  },
  message_sending: {
    ...decide,
    timeoutMs: 15_000,
    merge: fields({ content: last, cancel: raised, cancelReason: last, metadata: last }),
    ends: cancelled,
  },
  message_sent: observe,

  before_agent_reply: { ...claims, applies: matchesTrigger, gate: "conversation" },
  before_model_resolve: { ...decide, merge: mergeOverrides, gate: "conversation" },
  agent_turn_prepare: { ...decide, merge: mergeContext, gate: "prompt" },
  heartbeat_prompt_contribution: { ...decide, merge: mergeContext, gate: "prompt" },
  before_prompt_build: {
    ...decide,
    timeoutMs: 15_000,
    merge: fields(prompt),
    applies: hasToolAuthority,
    gate: "prompt",
  },
  before_agent_start: {
    ...decide,
    timeoutMs: 15_000,
    merge: (soFar, answer, from) => (mayWritePrompt(from) ? mergeStart : mergeOverrides)(soFar, answer, from),
    replacedBy: "before_model_resolve and before_prompt_build",
  },
  before_agent_run: {
    ...guard,
    strict: true,
    merge: mergeVerdict,
    ends: (verdict) => verdict.outcome === "block",
    gate: "conversation",
  },
  llm_input: { ...observe, gate: "conversation" },
  model_call_started: observe,
  model_call_ended: observe,
  before_agent_finalize: {
    ...decide,
    timeoutMs: 15_000,
    merge: mergeFinalize,
    gate: "conversation",
  },
  agent_end: { ...observe, timeoutMs: 30_000, gate: "conversation" },
  llm_output: { ...observe, gate: "conversation" },

  session_start: observe,
  session_end: observe,
  before_reset: observe,
  before_compaction: { ...observe, timeoutMs: 30_000 },
  after_compaction: { ...observe, timeoutMs: 30_000 },

  subagent_spawning: {
    ...decide,
    merge: mergeSpawning,
    replacedBy: "subagent_spawned",
    inactive: "OpenClaw stopped firing it, and Chela never has",
  },
  subagent_spawned: observe,
  subagent_progress: observe,
  subagent_delivery_target: { ...decide, merge: fields({ origin: first }) },
  subagent_ended: observe,

  gateway_start: { ...observe, starts: true },
  gateway_stop: { ...observe, timeoutMs: 5_000 },
  deactivate: {
    ...observe,
    timeoutMs: 5_000,
    aliasOf: "gateway_stop",
    replacedBy: "gateway_stop",
  },
  cron_reconciled: observe,
  cron_changed: observe,
  before_install: {
    ...guard,
    merge: fields({ findings: concat, block: raised, blockReason: last }),
    ends: blocked,
  },

  skill_proposal_evaluate: { ...observe, timeoutMs: 120_000, eventFor: copyData, inactive: skills },
  skill_proposal_changed: { ...observe, timeoutMs: 30_000, inactive: skills },
  skill_changed: { ...observe, timeoutMs: 30_000, inactive: skills },
};

export const isHookName = (name: unknown): name is PluginHookName =>
  typeof name === "string" && Object.hasOwn(hooks, name);

export const canonicalHookName = (name: PluginHookName): PluginHookName => hooks[name].aliasOf ?? name;
