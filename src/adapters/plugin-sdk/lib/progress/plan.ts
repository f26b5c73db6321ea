import { getIn } from "../../../../domain/data.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { compactChannelProgressDraftLine } from "./compact.js";

const MARKS = {
  pending: ["▢", "Pending:"],
  in_progress: ["▸", "In progress:"],
  completed: ["✅", "Completed:"],
} as const;

export type AgentPlanStepStatus = keyof typeof MARKS;

export interface AgentPlanStep {
  step: string;
  status: AgentPlanStepStatus;
}

/** A bare string is a pending step. What is no step is left out. */
export const normalizeAgentPlanSteps = (value: unknown): AgentPlanStep[] | undefined =>
  Array.isArray(value)
    ? value.flatMap((given) => {
        const step = normalizeOptionalString(typeof given === "string" ? given : getIn(given, ["step"]));
        const status = typeof given === "string" ? "pending" : String(getIn(given, ["status"]));
        return step && Object.hasOwn(MARKS, status) ? [{ step, status: status as AgentPlanStepStatus }] : [];
      })
    : undefined;

/** A plan that does not fit becomes a count, the step in hand, and the last of the others, open ones first. */
export const selectPlanChecklistSteps = (
  given: readonly AgentPlanStep[],
  { maxLines }: { maxLines: number },
): { steps: AgentPlanStep[]; summary?: string } => {
  const all = given.map((one) => ({ ...one, step: one.step.replace(/\s+/g, " ").trim() })).filter(({ step }) => step);
  if (maxLines <= 0) return { steps: [] };
  if (all.length <= maxLines) return { steps: all };
  const active = all.find(({ status }) => status === "in_progress");
  const having = (wanted: AgentPlanStepStatus) => all.filter(({ status }) => status === wanted).reverse();
  const kept = [...(active ? [active] : []), ...having("pending"), ...having("completed")].slice(0, maxLines - 1);
  return {
    steps: all.filter((one) => kept.includes(one)),
    summary: `${having("completed").length}/${all.length} done`,
  };
};

export const formatPlanChecklistLines = (
  given: readonly AgentPlanStep[],
  options: { maxLines: number; maxLineChars: number; plain?: boolean },
): string[] => {
  const { steps, summary } = selectPlanChecklistSteps(given, options);
  const rows = steps.map(({ step, status }) => `${MARKS[status][options.plain ? 1 : 0]} ${step}`);
  return [...(summary ? [options.plain ? summary : `✅ ${summary}`] : []), ...rows].map((row) =>
    compactChannelProgressDraftLine(row, options.maxLineChars),
  );
};
