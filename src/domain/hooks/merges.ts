import { stamped } from "../approvals/asker.js";
import type {
  AgentRunVerdict,
  BeforeToolCallResult,
  FinalizeResult,
  HookResult,
  SubagentSpawningResult,
} from "../contract/hooks.js";
import type { AgentMessage, ReplyPayload } from "../contract/values.js";
import { copyData, isRecord, isText } from "../data.js";
import type { Owner } from "../plugins/owner.js";
import { namePattern } from "../tools/policy.js";
import type { Merge } from "./rule.js";

/** How one field's values combine. It is never given a `next` of null or undefined. */
type Combine<T> = (soFar: T | undefined, next: T) => T | undefined;

export const first = <T>(soFar: T | undefined, next: T): T => soFar ?? next;
export const last = <T>(_soFar: T | undefined, next: T): T => next;
/** For `block` and `cancel`: `false` is no decision, and undoes nothing. */
export const raised: Combine<boolean> = (soFar, next) => (next ? true : soFar);
export const join: Combine<string> = (soFar, next) =>
  typeof next === "string" && next ? (soFar ? `${soFar}\n\n${next}` : next) : soFar;
export const concat = <T>(soFar: T[] | undefined, next: T[]): T[] => {
  if (!Array.isArray(next)) throw new Error("its answer has something else where a list belongs");
  return [...(soFar ?? []), ...next];
};

const allows = (list: ReadonlyArray<string>, name: string): boolean =>
  list.some((entry) => namePattern(entry).test(name));

/** For lists of tool names and `*` patterns: what both allow. A malformed list allows nothing. */
export const intersect: Combine<string[]> = (soFar, next) => {
  if (!Array.isArray(next) || next.some((name) => typeof name !== "string")) return [];
  if (!soFar) return [...next];
  const kept = soFar.filter((name) => allows(next, name));
  return [...kept, ...next.filter((name) => allows(soFar, name) && !allows(kept, name))];
};

/** Merges field by field. Fields that it does not name are dropped. */
export const fields = <Result extends object>(
  combiners: NoInfer<{ readonly [Key in keyof Required<Result>]: Combine<NonNullable<Result[Key]>> }>,
): Merge<Result> => {
  const keys = Object.keys(combiners) as (keyof Result)[];
  return (soFar, answer) => {
    let merged = soFar;
    for (const key of keys) {
      const next = answer[key];
      if (next === undefined || next === null) continue;
      const value = combiners[key](soFar?.[key] ?? undefined, next);
      if (value !== undefined) merged = { ...merged, [key]: value } as Result;
    }
    return merged;
  };
};

/** The first answer that says `handled` is used whole. */
export const claim = <Result extends { handled: boolean }>(
  soFar: Result | undefined,
  answer: Result,
): Result | undefined => (answer.handled ? answer : soFar);

export const replacement: Combine<AgentMessage> = (_soFar, next) => {
  if (!isRecord(next)) throw new Error("its message is not an object");
  return next;
};

type WriteResult = HookResult<"before_message_write">;

const writeFields = fields<WriteResult>({ message: replacement, block: raised });

/** A block counts whatever comes with it. */
export const mergeWrite: Merge<WriteResult> = (soFar, answer, from) =>
  writeFields(soFar, answer.block && !isRecord(answer.message) ? { block: true } : answer, from);

const toolCallFields = fields<BeforeToolCallResult>({
  params: last,
  block: raised,
  blockReason: last,
  requireApproval: first,
});

export const mergeToolDecision: Merge<BeforeToolCallResult> = (soFar, answer, from) => {
  const { params, block, blockReason, requireApproval } = answer;
  if (!isRecord(params ?? {})) throw new Error("its params are not an object");
  const request = requireApproval ? stamped(requireApproval, from) : undefined;
  return toolCallFields(soFar, { params, block, blockReason, requireApproval: request }, from);
};

/** Once approval is asked for, the params are settled: what an approver is shown is what would run. */
export const mergeToolCall: Merge<BeforeToolCallResult> = (soFar, answer, from) =>
  mergeToolDecision(
    soFar,
    soFar?.requireApproval ? { block: answer.block, blockReason: answer.blockReason } : answer,
    from,
  );

type PayloadResult = HookResult<"reply_payload_sending">;

const payloadFields = fields<PayloadResult>({ payload: last, cancel: raised, reason: last });

export const untrusted = ({ trustedLocalMedia: _, ...payload }: ReplyPayload): ReplyPayload => payload;

const mediaOf = ({ mediaUrl, mediaUrls }: ReplyPayload): string => JSON.stringify([mediaUrl, mediaUrls]);

/** A handler cannot grant trust in local media, and the host's lasts only while the media stay the same. */
export const mergePayload = (
  soFar: PayloadResult | undefined,
  { payload, cancel, reason }: PayloadResult,
  from: Owner,
  event: { payload: ReplyPayload },
): PayloadResult | undefined => {
  if (!payload) return payloadFields(soFar, { cancel, reason }, from);
  if (!isRecord(payload)) throw new Error("its payload is not an object");
  const before = soFar?.payload ?? event.payload;
  const trusted = before.trustedLocalMedia === true && mediaOf(before) === mediaOf(payload);
  const next = { ...copyData(untrusted(payload)), ...(trusted && { trustedLocalMedia: true }) };
  return payloadFields(soFar, { payload: next, cancel, reason }, from);
};

const BLOCK_KEYS = ["outcome", "reason", "message", "category", "metadata"];

const isVerdict = (answer: unknown): answer is AgentRunVerdict => {
  if (!isRecord(answer)) return false;
  const keys = Object.keys(answer);
  if (answer.outcome === "pass") return keys.length === 1;
  return (
    answer.outcome === "block" &&
    isText(answer.reason) &&
    keys.every((key) => BLOCK_KEYS.includes(key)) &&
    [answer.message, answer.category].every((text) => text === undefined || isText(text)) &&
    (answer.metadata === undefined || isRecord(answer.metadata))
  );
};

/** Any answer that is not exactly a verdict blocks. */
export const mergeVerdict: Merge<AgentRunVerdict> = (_soFar, answer) =>
  isVerdict(answer) ? answer : { outcome: "block", reason: "The handler's answer is neither a pass nor a block." };

/** `finalize` beats `revise`, which beats `continue`. A revision that asks for nothing is a `continue`. */
export const mergeFinalize: Merge<FinalizeResult> = (soFar, { action, reason, retry }) => {
  if (soFar?.action === "finalize") return soFar;
  if (action === "finalize") return { action, reason };
  if (action === "revise" && (isText(reason) || isText(retry?.instruction))) {
    const earlier = soFar?.action === "revise" ? soFar : undefined;
    return { action, reason: join(earlier?.reason, reason ?? ""), retry: earlier?.retry ?? retry };
  }
  return soFar ?? (action ? { action: "continue" } : undefined);
};

export const mergeSpawning: Merge<SubagentSpawningResult> = (soFar, answer) => {
  if (soFar?.status === "error") return soFar;
  if (answer.status === "error") return answer;
  return {
    status: "ok",
    threadBindingReady: Boolean(soFar?.threadBindingReady || answer.threadBindingReady),
    deliveryOrigin: soFar?.deliveryOrigin ?? answer.deliveryOrigin,
  };
};
