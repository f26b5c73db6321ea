import type { Change, TraceStep, Verdict } from "./step.js";

/** How the terminal and the page say a trace. */

export const VERDICT_WORDS: Readonly<Record<Verdict, string>> = {
  ok: "ok",
  "no-decision": "no decision",
  changed: "changed",
  decided: "decided",
  asked: "asked for approval",
  allowed: "allowed",
  blocked: "blocked",
  refused: "refused",
  failed: "failed",
  threw: "threw",
  "timed-out": "timed out",
  notified: "notified",
  skipped: "skipped",
  unmatched: "not for this tool",
};

export const formatMs = (ms: number): string =>
  ms >= 999.5 ? `${(ms / 1000).toFixed(1)} s` : ms < 0.1 ? "<0.1 ms" : `${ms.toFixed(ms < 9.95 ? 1 : 0)} ms`;

/** What the step is, such as `before_tool_call, priority 10`. */
export const titleOf = ({ stage, name, priority }: TraceStep): string =>
  stage === "tool" || stage === "check" ? `${stage} ${name}` : priority ? `${name}, priority ${priority}` : name;

export const formatChange = ({ path, before, after }: Change): string => {
  const side = (value: unknown): string => JSON.stringify(value) ?? "(none)";
  return `${path}: ${side(before)} → ${side(after)}`;
};
