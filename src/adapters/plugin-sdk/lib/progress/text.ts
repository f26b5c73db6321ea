/** A whole progress draft: its label, headline, rows and plan. */

import { normalizeTrimmedStringList } from "../coerce/lists.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import {
  resolveChannelProgressDraftConfig,
  resolveChannelProgressDraftMaxLineChars,
  resolveChannelProgressDraftMaxLines,
  type StreamingEntry,
} from "../drafts/settings.js";
import { compactChannelProgressDraftLine as compact } from "./compact.js";
import { lastLines, type ProgressLine, textOfLine } from "./lines.js";
import { type AgentPlanStep, formatPlanChecklistLines } from "./plan.js";

export const DEFAULT_PROGRESS_DRAFT_LABELS = ["Working"] as const;

const MAX_HEADLINE_CHARS = 280;

export type DiffStat = Readonly<Record<"files" | "added" | "removed", number>>;

type Labelling = { entry?: StreamingEntry; seed?: string; random?: () => number };

export type PreparedBlock = { text: string; format: "plain" | "markdown" };

export interface ProgressTextParams extends Labelling {
  /** @deprecated Shows no rows but requests for approval. */
  presentation?: "summary";
  lines: readonly ProgressLine[];
  formatLine?: (line: string) => string;
  formatPlainText?: (text: string) => string;
  onPreparedBlocks?: (blocks: PreparedBlock[]) => void;
  bullet?: string;
  narration?: string;
  narrationFormat?: "plain";
  plan?: readonly AgentPlanStep[];
  diffStat?: DiffStat;
}

/** One seed always picks the same label. */
export const resolveChannelProgressDraftLabel = ({
  entry,
  seed,
  random = Math.random,
}: Labelling): string | undefined => {
  const { label, labels } = resolveChannelProgressDraftConfig(entry);
  if (label === false) return undefined;
  const fixed = normalizeOptionalString(label);
  if (fixed && fixed.toLowerCase() !== "auto") return fixed;
  const pool = normalizeTrimmedStringList(labels);
  const draw = seed ? [...seed].reduce((sum, char) => sum + char.charCodeAt(0), 0) : Math.floor(random() * pool.length);
  return pool[draw % pool.length] ?? DEFAULT_PROGRESS_DRAFT_LABELS[0];
};

/** A headline hides the label, unless the user chose one. */
export const shownLabel = (params: Labelling & { narration?: string }): string | undefined => {
  const { label, labels } = resolveChannelProgressDraftConfig(params.entry);
  return params.narration?.trim() && (label ?? labels) === undefined
    ? undefined
    : resolveChannelProgressDraftLabel(params);
};

export const formatChannelProgressDraftDiffStat = (stat: DiffStat | undefined): string | undefined => {
  if (!stat?.files && !stat?.added && !stat?.removed) return undefined;
  return [`📝 ${stat.files} files`, stat.added && `+${stat.added}`, stat.removed && `−${stat.removed}`]
    .filter(Boolean)
    .join(" ");
};

/** The rows and the plan share `maxLines`. Above rows alone, the label scrolls away like one of them. */
export const formatChannelProgressDraftText = (params: ProgressTextParams): string => {
  const { entry, bullet = "•", formatLine = (line) => line, formatPlainText = formatLine } = params;
  const [maxLines, maxLineChars] = [
    resolveChannelProgressDraftMaxLines(entry),
    resolveChannelProgressDraftMaxLineChars(entry),
  ];
  const plain = params.presentation === "summary";
  const isApproval = (line: ProgressLine): boolean => typeof line !== "string" && line.kind === "approval";
  const lines = params.lines.filter((line) => textOfLine(line).trim() && (!plain || isApproval(line)));

  const planRoom = maxLines - lines.filter(isApproval).length;
  const plan = formatPlanChecklistLines(params.plan ?? [], { maxLines: planRoom, maxLineChars, plain });
  const rows = lastLines(lines, maxLines - plan.length);
  const room = maxLines - plan.length - rows.length;
  const diff = room > 0 && !plain ? formatChannelProgressDraftDiffStat(params.diffStat) : undefined;
  const headline = compact(params.narration ?? "", MAX_HEADLINE_CHARS);
  const label = plan.length > 0 || room > (diff ? 1 : 0) ? shownLabel(params) : undefined;

  const blocks: PreparedBlock[] = [];
  const put = (text: string, format: PreparedBlock["format"] = "markdown"): string => {
    blocks.push({ text, format });
    return (format === "plain" ? formatPlainText : formatLine)(text);
  };
  const rowOf = (line: ProgressLine): string => {
    const text = compact(textOfLine(line), maxLineChars);
    const bare = (typeof line !== "string" && line.prefix === false) || /^\p{Extended_Pictographic}/u.test(text);
    return bare ? put(text) : `${bullet} ${put(text)}`;
  };
  if (label) blocks.push({ text: label, format: "markdown" });
  const top = [label, headline && put(headline, params.narrationFormat)];
  const body = [...rows.map(rowOf), ...[...plan, ...(diff ? [diff] : [])].map((row) => put(row))];
  params.onPreparedBlocks?.(blocks);
  return [...top, body.join("\n")].filter(Boolean).join("\n\n");
};
