/** One row of a progress draft, made from an event of the run. */

import type { Open } from "../../../../domain/contract/values.js";
import { normalizeTrimmedStringList } from "../coerce/lists.js";
import { normalizeLowercaseStringOrEmpty, normalizeOptionalString } from "../coerce/strings.js";
import { resolveChannelStreamingPreviewCommandText, type StreamingEntry } from "../drafts/settings.js";
import { redact } from "../http/redaction.js";
import { normalizeAgentPlanSteps } from "./plan.js";
import { iconOfTool, labelOfTool } from "./tool-display.js";

type Kind = "tool" | "item" | "plan" | "approval" | "command-output" | "patch";

export interface ChannelProgressDraftLine {
  /** A later row with the same id takes this one's place. */
  id?: string;
  kind: Kind;
  text: string;
  label: string;
  icon?: string;
  detail?: string;
  status?: string;
  complete?: boolean;
  toolName?: string;
  /** False for a row that takes no bullet. */
  prefix?: boolean;
}

export type ProgressLine = string | ChannelProgressDraftLine;

export type ChannelProgressDraftLineInput = Open<{ event: Kind }>;

export interface ChannelProgressLineOptions {
  markdown?: boolean;
  detailMode?: "explain" | "raw";
  /** A command's text is shown only with `raw`. */
  commandText?: "raw" | "status";
}

const COMMAND_TOOLS = ["exec", "bash", "shell"];
/** The arguments that say what a call is about. No other is ever shown. */
const SUBJECTS = ["path", "file_path", "query", "url", "action"];
const NOT_WORK = [
  "",
  "message",
  "messages",
  "reply",
  "send",
  "reaction",
  "react",
  "typing",
  "update_plan",
  "progress_card",
];
const TOOL_OF_ITEM = new Map([
  ["command", "exec"],
  ["patch", "apply_patch"],
  ["search", "web_search"],
  ["tool", "tool_call"],
]);

export const isChannelProgressDraftWorkToolName = (name: string | null | undefined): boolean =>
  !NOT_WORK.includes(normalizeLowercaseStringOrEmpty(name));

export const isChannelProgressAttentionLine = (line: ProgressLine): boolean =>
  typeof line !== "string" &&
  (line.kind === "approval" || /^(failed|error|blocked|exit (?!0$).+)$/i.test(line.status ?? ""));

export const isCompleteAgentPreamble = (item: { phase?: string; progressText?: string }): boolean =>
  !item.progressText?.trim() || (item.phase !== "start" && item.phase !== "update");

type Facts = { id?: string; name?: string; details: unknown[]; status?: string; title?: string };

/** Nothing for an event that makes no row. */
const factsOf = (input: ChannelProgressDraftLineInput, showsCommands: boolean): Facts | undefined => {
  const { itemId, toolCallId, name, phase, title, status } = input;
  const id = itemId ?? toolCallId;
  const at = (wanted: string, facts: Facts) => (phase === undefined || phase === wanted ? facts : undefined);
  const isCommand = (tool: unknown) => COMMAND_TOOLS.includes(normalizeLowercaseStringOrEmpty(tool));
  switch (input.event) {
    case "tool": {
      const keys = isCommand(name) ? (showsCommands ? ["command"] : []) : SUBJECTS;
      const details = normalizeTrimmedStringList(keys.map((key) => input.args?.[key])).slice(0, 1);
      return { id: itemId ?? (toolCallId && `tool:${toolCallId}`), name: name ?? "tool_call", details };
    }
    case "item": {
      const tool = name ?? TOOL_OF_ITEM.get(input.itemKind);
      const hidden = !showsCommands && (input.commandBearing || input.itemKind === "command" || isCommand(tool));
      const detail = hidden ? undefined : (input.meta ?? input.summary ?? input.progressText);
      if (input.itemKind === "analysis" && !detail) return undefined;
      return { id: itemId, name: tool, details: [detail], status, title: title ?? input.itemKind };
    }
    case "plan": {
      const details = [input.explanation, normalizeAgentPlanSteps(input.steps)?.[0]?.step, title];
      return at("update", { name: "progress_card", details });
    }
    case "approval": {
      const details = [input.command, input.message, input.reason, title];
      const key = input.approvalId && `approval:${input.approvalId}`;
      return at("requested", { id: key, name: "approval", details, status: "requested" });
    }
    case "command-output": {
      const ending = input.exitCode === 0 ? "completed" : input.exitCode ? `exit ${input.exitCode}` : status;
      return at("end", { id, name: name ?? "exec", details: showsCommands ? [title] : [], status: ending });
    }
    case "patch": {
      const details = [input.summary, input.added, input.modified, input.deleted, title].flat();
      return at("end", { id, name: name ?? "apply_patch", details });
    }
  }
};

export const buildChannelProgressDraftLine = (
  input: ChannelProgressDraftLineInput,
  options: ChannelProgressLineOptions = {},
): ChannelProgressDraftLine | undefined => {
  const facts = factsOf(input, options.commandText === "raw");
  if (!facts) return undefined;
  const { id, status, title } = facts;
  const common = { ...(id && { id }), kind: input.event, ...(status && { status }) };
  const detail = redact(normalizeTrimmedStringList(facts.details).join("; "));
  const toolName = normalizeOptionalString(facts.name);
  if (!toolName)
    return detail || title ? { ...common, text: detail || `${title}`, label: title ?? "Update" } : undefined;
  const [icon, label] = [iconOfTool(toolName) ?? "🧩", labelOfTool(toolName)];
  const quoted = options.markdown && detail ? `\`${detail.replaceAll("`", "'")}\`` : detail;
  const said = normalizeTrimmedStringList([status === "completed" || status === "running" ? "" : status, quoted]);
  const text = `${icon} ${label}${said.length > 0 ? `: ${said.join("; ")}` : ""}`;
  return { ...common, text, label, icon, ...(detail && { detail }), toolName };
};

export const resolveChannelProgressDraftLineOptions = (
  entry: StreamingEntry,
  options?: ChannelProgressLineOptions,
): ChannelProgressLineOptions => ({
  ...options,
  commandText: options?.commandText ?? resolveChannelStreamingPreviewCommandText(entry),
});

export const buildChannelProgressDraftLineForEntry = (
  entry: StreamingEntry,
  input: ChannelProgressDraftLineInput,
  options?: ChannelProgressLineOptions,
) => buildChannelProgressDraftLine(input, resolveChannelProgressDraftLineOptions(entry, options));

export const formatChannelProgressDraftLine = (...args: Parameters<typeof buildChannelProgressDraftLine>) =>
  buildChannelProgressDraftLine(...args)?.text;

export const formatChannelProgressDraftLineForEntry = (
  ...args: Parameters<typeof buildChannelProgressDraftLineForEntry>
) => buildChannelProgressDraftLineForEntry(...args)?.text;

export const textOfLine = (line: ProgressLine | undefined): string =>
  typeof line === "string" ? line : (line?.text ?? "");

export const idOfLine = (line: ProgressLine): string | undefined => (typeof line === "string" ? undefined : line.id);

export const normalizeChannelProgressDraftLineIdentity = (line: ProgressLine | undefined): string =>
  textOfLine(line)
    .replace(/`([^`]+)`/g, "$1")
    .replace(/\s+/g, " ")
    .trim();

/** The last `count` rows, but a request for approval goes only when nothing else is left to go. */
export const lastLines = <Line extends ProgressLine>(lines: readonly Line[], count: number): Line[] => {
  const urgency = (line: Line): number => Number(typeof line !== "string" && line.kind === "approval");
  const ranked = [...lines.entries()].sort(([a, one], [b, other]) => urgency(other) - urgency(one) || b - a);
  const kept = new Set(ranked.slice(0, Math.max(0, count)).map(([index]) => index));
  return lines.filter((_, index) => kept.has(index));
};

/** Gives `lines` itself if the row says nothing new. */
export const mergeChannelProgressDraftLine = <Line extends ProgressLine>(
  lines: Line[],
  line: Line,
  params: { maxLines: number },
): Line[] => {
  const identity = normalizeChannelProgressDraftLineIdentity(line);
  const id = idOfLine(line);
  const index = id === undefined ? -1 : lines.findIndex((other) => idOfLine(other) === id);
  const repeats = id === undefined && identity === normalizeChannelProgressDraftLineIdentity(lines.at(-1));
  if (!identity || repeats) return lines;
  return lastLines(index < 0 ? [...lines, line] : lines.with(index, line), Math.max(1, params.maxLines));
};
