/** What the shapes of answers are made of. */
import * as Either from "effect/Either";
import { questionOf } from "../../../../domain/approvals/question.js";
import type { ApprovalRequest } from "../../../../domain/contract/hooks.js";
import { isRecord } from "../../../../domain/data.js";
import {
  all,
  anything,
  boolean,
  func,
  listOf,
  number,
  object,
  oneOf,
  optional,
  type Shape,
  string,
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

/** An answer with these fields and no others. */
export const exactly = (optionals: Fields, required: Fields = {}): Shape =>
  all(only(Object.keys({ ...required, ...optionals })), object({ ...required, ...maybe(optionals) }));

const approval = all(
  exactly({
    ...{ title: anything, description: anything, severity: anything, scope: anything, allowedDecisions: anything },
    ...{ timeoutMs: number, timeoutReason: string, timeoutBehavior: string, pluginId: string, onResolution: func },
  }),
  (request) => Either.getOrUndefined(Either.flip(questionOf(request as ApprovalRequest, { toolName: "tool" })))?.[0],
);

export const toolCall = { params: object(), block: boolean, blockReason: string, requireApproval: approval };
export const promptContext = { prependContext: string, appendContext: string };
export const overrides = { providerOverride: string, modelOverride: string };
export const prompt = {
  ...promptContext,
  systemPrompt: string,
  prependSystemContext: string,
  appendSystemContext: string,
  toolsAllow: listOf(string),
};
export const handled = { handled: boolean };
export const reply = object(maybe({ text: string, mediaUrl: string, mediaUrls: listOf(string) }));
export const anyMessage = object({ role: string });
export const origin = exactly({ channel: string, accountId: string, to: string, threadId: anything });
export const finding = object({ ruleId: string, severity: oneOf("info", "warn", "critical"), message: string });

export const has = (key: string, wanted: string) => (value: unknown) => isRecord(value) && value[key] === wanted;

export const policyAnswer: Shape = exactly({ ...toolCall, allow: boolean, reason: string });

export const middlewareAnswer: Shape = exactly({ result: toolResult });

const DECISIONS = ["block", "cancel", "handled", "requireApproval", ...Object.keys({ ...prompt, ...overrides })];

/** An observer may return anything by the way, but not this. */
export const looksLikeDecision = (answer: unknown): boolean =>
  isRecord(answer) && DECISIONS.some((field) => Boolean(answer[field]));
