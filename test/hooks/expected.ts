import { fc } from "../support/property.js";

/** What each hook must do. This is written from the plugin contract, and takes nothing from the table under test. */

interface Merge {
  /** One handler's answer. */
  answer: fc.Arbitrary<any>;
  /** The decision, given the answers of the handlers that ran. */
  decide: (answers: any[]) => any;
  /** Whether this answer keeps later handlers from running. */
  terminal?: (answer: any) => boolean;
  /** An answer that counts, and is not terminal unless the hook is a claim. */
  sample: object;
}

export interface Facts {
  run: "parallel" | "sequence" | "sync";
  seconds?: number;
  closed?: true;
  gate?: "prompt" | "conversation";
  merge?: Merge;
  /** The field of the event in which a handler sees the latest answer. */
  chained?: string;
}

const word = fc.constantFrom("a", "b", "c");
const some = (model: Record<string, fc.Arbitrary<any>>) => fc.record(model, { requiredKeys: [] });
const given = (answers: any[], field: string) =>
  answers.map((answer) => answer[field]).filter((value) => value != null);

const orNothing = (result: object) => {
  const entries = Object.entries(result).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
};

const first = (values: fc.Arbitrary<any> = word) => ({ values, of: (all) => all[0] });
const last = (values: fc.Arbitrary<any> = word) => ({ values, of: (all) => all.at(-1) });
const join = { values: fc.constantFrom("a", "b", ""), of: (all) => all.filter(Boolean).join("\n\n") || undefined };
const stop = { values: fc.constantFrom(false, false, true), of: (all) => all.includes(true) || undefined };
const concat = { values: fc.array(fc.record({ ruleId: word }), { maxLength: 2 }), of: (all) => all[0] && all.flat() };
const intersection = {
  values: fc.subarray(["a", "b", "c"]),
  of: (all) => all[0]?.filter((name) => all.every((list) => list.includes(name))),
};

const byField = (fields: Record<string, any>, sample: object): Merge => {
  const entries = Object.entries(fields);
  return {
    answer: some({
      ...Object.fromEntries(entries.map(([name, { values }]) => [name, fc.option(values)])),
      stray: word,
    }),
    decide: (answers) =>
      orNothing(Object.fromEntries(entries.map(([name, { of }]) => [name, of(given(answers, name))]))),
    terminal: (answer) => entries.some(([name, rule]) => rule === stop && answer[name] === true),
    sample,
  };
};

const claim: Merge = {
  answer: some({ handled: fc.boolean(), text: word }),
  decide: (answers) => answers.find(({ handled }) => handled),
  terminal: ({ handled }) => handled,
  sample: { handled: true, text: "a" },
};

const toolCall: Merge = {
  answer: some({
    params: fc.dictionary(word, word),
    block: stop.values,
    blockReason: word,
    requireApproval: fc.record({ title: word }),
  }),
  decide: (answers) => {
    const asked = answers.findIndex(({ requireApproval }) => requireApproval);
    return orNothing({
      params: given(asked < 0 ? answers : answers.slice(0, asked + 1), "params").at(-1),
      block: stop.of(given(answers, "block")),
      blockReason: given(answers, "blockReason").at(-1),
      requireApproval: answers[asked] && { ...answers[asked].requireApproval, pluginId: answers[asked].from },
    });
  },
  terminal: ({ block }) => block,
  sample: { params: { path: "b" } },
};

const verdict: Merge = {
  answer: fc.oneof(
    fc.record({ outcome: fc.constant("pass") }),
    fc.record({ outcome: fc.constant("block"), reason: word, message: word }, { requiredKeys: ["outcome", "reason"] }),
  ),
  decide: (answers) => answers.at(-1),
  terminal: ({ outcome }) => outcome === "block",
  sample: { outcome: "pass" },
};

const finalize: Merge = {
  answer: fc.record(
    {
      action: fc.constantFrom("continue", "revise", "finalize"),
      reason: word,
      retry: fc.record({ instruction: word }),
    },
    { requiredKeys: ["action"] },
  ),
  decide: (answers) => {
    const final = answers.find(({ action }) => action === "finalize");
    if (final) return { action: "finalize", reason: final.reason };
    const revisions = answers.filter(({ action, reason, retry }) => action === "revise" && (reason || retry));
    if (revisions.length === 0) return answers[0] && { action: "continue" };
    return { action: "revise", reason: join.of(given(revisions, "reason")), retry: given(revisions, "retry")[0] };
  },
  sample: { action: "revise", reason: "a" },
};

const origin = fc.record({ channel: word });

const spawning: Merge = {
  answer: fc.oneof(
    fc.record({ status: fc.constant("error"), error: word }),
    fc.record(
      { status: fc.constant("ok"), threadBindingReady: fc.boolean(), deliveryOrigin: origin },
      { requiredKeys: ["status"] },
    ),
  ),
  decide: (answers) =>
    answers.find(({ status }) => status === "error") ??
    (answers[0] && {
      status: "ok",
      threadBindingReady: given(answers, "threadBindingReady").includes(true),
      deliveryOrigin: given(answers, "deliveryOrigin")[0],
    }),
  sample: { status: "error", error: "a" },
};

const environment: Merge = {
  answer: fc.dictionary(word, word),
  decide: (answers) => answers[0] && Object.fromEntries(answers.flatMap(Object.entries)),
  sample: { A: "a" },
};

const message = last(fc.record({ role: word }));
const overrides = { providerOverride: first(), modelOverride: first() };
const context = { prependContext: join, appendContext: join };
const prompt = {
  ...context,
  systemPrompt: first(),
  prependSystemContext: join,
  appendSystemContext: join,
  toolsAllow: intersection,
};
const prepend = { prependContext: "a" };

const parallel = (more: Partial<Facts> = {}): Facts => ({ run: "parallel", ...more });
const sequence = (merge: Merge, more: Partial<Facts> = {}): Facts => ({ run: "sequence", merge, ...more });
const sync = (fields): Facts => ({
  run: "sync",
  merge: byField(fields, { message: { role: "a" } }),
  chained: "message",
});

export const expected: Record<string, Facts> = {
  inbound_claim: sequence(claim),
  channel_pairing_requested: parallel({ seconds: 2 }),
  message_received: parallel(),
  before_dispatch: sequence(claim),
  reply_dispatch: sequence(claim),
  before_agent_reply: sequence(claim, { gate: "conversation" }),
  before_model_resolve: sequence(byField(overrides, { modelOverride: "a" }), { gate: "conversation" }),
  agent_turn_prepare: sequence(byField(context, prepend), { gate: "prompt" }),
  heartbeat_prompt_contribution: sequence(byField(context, prepend), { gate: "prompt" }),
  before_prompt_build: sequence(byField(prompt, prepend), { seconds: 15, gate: "prompt" }),
  before_agent_start: sequence(byField({ ...overrides, ...prompt }, prepend), { seconds: 15 }),
  before_agent_run: sequence(verdict, { seconds: 15, closed: true, gate: "conversation" }),
  llm_input: parallel({ gate: "conversation" }),
  model_call_started: parallel(),
  model_call_ended: parallel(),
  before_tool_call: sequence(toolCall, { seconds: 15, closed: true }),
  resolve_exec_env: sequence(environment, { seconds: 15 }),
  after_tool_call: parallel(),
  tool_result_persist: sync({ message }),
  before_message_write: sync({ message, block: stop }),
  before_agent_finalize: sequence(finalize, { seconds: 15, gate: "conversation" }),
  agent_end: parallel({ seconds: 30, gate: "conversation" }),
  llm_output: parallel({ gate: "conversation" }),
  reply_payload_sending: sequence(
    byField({ payload: last(fc.record({ text: word })), cancel: stop, reason: last() }, { payload: { text: "a" } }),
    { seconds: 15, chained: "payload" },
  ),
  message_sending: sequence(
    byField(
      { content: last(), cancel: stop, cancelReason: last(), metadata: last(fc.dictionary(word, word)) },
      { content: "a" },
    ),
    { seconds: 15 },
  ),
  message_sent: parallel(),
  session_start: parallel(),
  session_end: parallel(),
  before_reset: parallel(),
  before_compaction: parallel({ seconds: 30 }),
  after_compaction: parallel({ seconds: 30 }),
  subagent_spawning: sequence(spawning),
  subagent_spawned: parallel(),
  subagent_progress: parallel(),
  subagent_delivery_target: sequence(byField({ origin: first(origin) }, { origin: { channel: "a" } })),
  subagent_ended: parallel(),
  gateway_start: parallel(),
  gateway_stop: parallel({ seconds: 5 }),
  deactivate: parallel({ seconds: 5 }),
  cron_reconciled: parallel(),
  cron_changed: parallel(),
  before_install: sequence(byField({ findings: concat, block: stop, blockReason: last() }, { findings: [] }), {
    seconds: 15,
    closed: true,
  }),
  skill_proposal_evaluate: parallel({ seconds: 120 }),
  skill_proposal_changed: parallel({ seconds: 30 }),
  skill_changed: parallel({ seconds: 30 }),
};

export const ALL = Object.keys(expected);

/** The hooks whose facts pass `test`, as rows for `each`. */
export const hooksWhere = (test: (facts: Facts) => unknown = () => true) =>
  Object.entries(expected).filter(([, facts]) => test(facts));
