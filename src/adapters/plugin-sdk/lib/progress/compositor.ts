/** Turns a run's events into the text of one message, which the channel keeps editing until the answer comes. */

import type { Awaitable, Open } from "../../../../domain/contract/values.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import {
  resolveChannelProgressDraftMaxLines,
  resolveChannelStreamingPreviewToolProgress,
  resolveChannelStreamingProgressCommentary,
  resolveChannelStreamingSuppressDefaultToolProgressMessages,
  type StreamingEntry,
  type StreamingMode,
} from "../drafts/settings.js";
import { createChannelProgressDraftGate, type Timers } from "./gate.js";
import {
  buildChannelProgressDraftLineForEntry,
  type ChannelProgressDraftLineInput,
  type ChannelProgressLineOptions,
  idOfLine,
  isChannelProgressAttentionLine,
  isChannelProgressDraftWorkToolName,
  isCompleteAgentPreamble,
  mergeChannelProgressDraftLine,
  type ProgressLine,
  textOfLine,
} from "./lines.js";
import type { AgentPlanStep } from "./plan.js";
import { formatChannelProgressDraftText, type ProgressTextParams, shownLabel } from "./text.js";

/** For this long the model's own words about its work are preferred to a narrator's. */
const PREAMBLE_FRESH_MS = 20_000;

export type ChannelProgressDraftCompositorSnapshot = Readonly<{
  lines: readonly ProgressLine[];
  label?: string;
  statusHeadline?: string;
  plan?: readonly AgentPlanStep[];
  planExplanation?: string;
}>;

interface Params extends Timers, Pick<ProgressTextParams, "presentation" | "formatLine" | "formatPlainText"> {
  entry: StreamingEntry;
  mode: StreamingMode;
  active: boolean;
  seed: string;
  /** Rows come from item events alone, and not from the tool, command and patch events too. */
  preparedItems?: boolean;
  initialSnapshot?: ChannelProgressDraftCompositorSnapshot;
  /** False means that nothing was shown. Without it, the draft is only composed. */
  update?: (
    text: string,
    options: { flush?: boolean; lines: readonly ProgressLine[]; snapshot: ChannelProgressDraftCompositorSnapshot },
  ) => Awaitable<boolean | void>;
  deleteCurrent?: () => Awaitable<void>;
  tryNativeUpdate?: (text: string) => Awaitable<boolean>;
  updateOnLineChange?: boolean;
  rendersRollingLinesNatively?: boolean;
  isEmptyLine?: (line: ProgressLine | undefined) => boolean;
  shouldStartNow?: (line: ProgressLine | undefined) => boolean;
  reasoningLinePrefix?: string;
  commentaryLinePrefix?: string;
  reasoningGate?: boolean;
  commentaryItalics?: boolean;
  now?: () => number;
  buildProgressEventLine?: (
    input: ChannelProgressDraftLineInput,
    options?: ChannelProgressLineOptions,
  ) => ProgressLine | undefined;
}

interface Draft {
  lines: ProgressLine[];
  reasoning: string;
  reasoningLine?: string;
  preamble?: { text: string; at: number };
  narration?: string;
  plan?: readonly AgentPlanStep[];
  planExplanation?: string;
  suppressed?: boolean;
}

const oneLine = (text: string | undefined): string => (text ?? "").replace(/\s+/g, " ").trim();

/** Each `push` tells whether the reader can now see it. */
export const createChannelProgressDraftCompositor = (params: Params) => {
  const { entry, mode, seed, initialSnapshot: initial, now = Date.now } = params;
  const active = params.active && mode !== "off";
  const gated = mode === "progress";
  const showsTools = active && resolveChannelStreamingPreviewToolProgress(entry, !gated, mode);
  const showsCommentary = active && resolveChannelStreamingProgressCommentary(entry, false, mode);
  const maxLines = resolveChannelProgressDraftMaxLines(entry);
  let draft: Draft = {
    ...initial,
    lines: [...(initial?.lines ?? [])],
    reasoning: "",
    narration: initial?.statusHeadline,
  };
  let published: string | undefined;
  let answered = false;

  const isOpen = (): boolean => active && !answered && !draft.suppressed;
  const headline = (): string | undefined => {
    const { preamble, narration, planExplanation } = draft;
    const fresh = preamble && now() - preamble.at < PREAMBLE_FRESH_MS;
    return fresh ? preamble.text : (narration ?? preamble?.text ?? planExplanation);
  };
  const getSnapshot = (): ChannelProgressDraftCompositorSnapshot => {
    const { lines, plan, planExplanation } = draft;
    const statusHeadline = headline();
    return structuredClone({
      lines,
      label: shownLabel({ entry, seed, narration: statusHeadline }),
      statusHeadline,
      plan,
      planExplanation,
    });
  };
  const getText = (): string => {
    const lines = params.rendersRollingLinesNatively ? [] : draft.lines;
    return formatChannelProgressDraftText({ ...params, lines, narration: headline(), plan: draft.plan });
  };

  const publish = async (flush?: boolean): Promise<boolean> => {
    const [text, snapshot] = [getText(), getSnapshot()];
    const mark = params.updateOnLineChange ? JSON.stringify([text, snapshot.lines]) : text;
    if (!isOpen() || !params.update || mark === published || (!text && snapshot.lines.length === 0)) return false;
    const own = draft;
    const shown = (await params.update(text, { flush, lines: snapshot.lines, snapshot })) !== false;
    if (shown && own === draft) published = mark;
    return shown;
  };
  const gate = createChannelProgressDraftGate({ ...params, onStart: async () => void (await publish(true)) });
  const refresh = async (): Promise<boolean> => (!gated || gate.hasStarted) && publish();
  const work = async (urgent = false, flush?: boolean): Promise<boolean> => {
    if (!isOpen() || !params.update) return false;
    if (!gated || gate.hasStarted) return publish(flush);
    await (urgent ? gate.startNow() : gate.noteWork());
    return gate.hasStarted && published !== undefined;
  };
  /** After something was taken out. A draft with nothing left in it is deleted. */
  const shrink = async (): Promise<boolean> => {
    if (draft.lines.length > 0 || draft.plan || headline() || !params.deleteCurrent) return refresh();
    if (published === undefined) return false;
    published = undefined;
    await params.deleteCurrent();
    return true;
  };
  const add = (line: ProgressLine): void => {
    draft.lines = mergeChannelProgressDraftLine(draft.lines, line, { maxLines });
  };
  const drop = async (id: string | undefined): Promise<boolean> => {
    if (!isOpen() || !id || !draft.lines.some((line) => idOfLine(line) === id)) return false;
    draft.lines = draft.lines.filter((line) => idOfLine(line) !== id);
    return shrink();
  };

  const pushToolProgress = async (
    line?: ProgressLine,
    options: { toolName?: string; startImmediately?: boolean; flush?: boolean } = {},
  ): Promise<boolean> => {
    const isWork = options.toolName === undefined || isChannelProgressDraftWorkToolName(options.toolName);
    if (!isOpen() || !isWork || params.isEmptyLine?.(line)) return false;
    const isApproval = typeof line === "object" && line.kind === "approval";
    const isShown = line !== undefined && oneLine(textOfLine(line)) !== "" && (showsTools || isApproval);
    if (!isShown && !gated) return false;
    if (isShown && !gated && (await params.tryNativeUpdate?.(textOfLine(line)))) return true;
    if (isShown) add(line);
    if (isShown && !isApproval) resetReasoningProgress();
    const attention = isShown && isChannelProgressAttentionLine(line);
    return work(attention || options.startImmediately || params.shouldStartNow?.(line), attention || options.flush);
  };
  const pushEvent = (event: ChannelProgressDraftLineInput["event"], payload: Open): Promise<boolean> => {
    const [input, options] = [{ ...payload, event }, { detailMode: payload.detailMode }];
    const build = params.buildProgressEventLine ?? buildChannelProgressDraftLineForEntry.bind(undefined, entry);
    const line = build(input, options);
    return line === undefined ? Promise.resolve(false) : pushToolProgress(line, { toolName: payload.name });
  };
  const rawEvent = (event: "tool" | "command-output" | "patch") => async (payload: Open) =>
    !params.preparedItems && pushEvent(event, payload);

  const pushCommentaryProgress = async (given?: string, options: { itemId?: string; complete?: boolean } = {}) => {
    const [text, id] = [oneLine(given), `commentary:${options.itemId ?? "current"}`];
    if (!showsCommentary || !isOpen()) return false;
    if (!text) return drop(id);
    const styled = `${params.commentaryLinePrefix ?? ""}${params.commentaryItalics === false ? text : `_${text}_`}`;
    add({ id, kind: "item", label: "Commentary", text: styled, prefix: false, complete: options.complete });
    return work(true);
  };
  const pushPreambleHeadline = async (given?: string): Promise<boolean> => {
    if (!gated || showsCommentary || !isOpen()) return false;
    const text = oneLine(given);
    draft.preamble = text ? { text, at: now() } : undefined;
    return text ? refresh() : shrink();
  };
  const mergeReasoningProgress = (text = "", options?: { snapshot?: boolean }): string => {
    const replaces = text !== "" && (options?.snapshot || text.startsWith(draft.reasoning));
    draft.reasoning = replaces ? text : draft.reasoning + text;
    return draft.reasoning;
  };
  const resetReasoningProgress = (): void => {
    Object.assign(draft, { reasoning: "", reasoningLine: undefined });
  };
  const resetActivity = ({ suppressed = false } = {}): void => {
    draft = { lines: [], reasoning: "", plan: draft.plan, planExplanation: draft.planExplanation, suppressed };
  };
  const reset = (): void => {
    draft = { lines: [], reasoning: "" };
    published = undefined;
  };
  const markFinalReplyStarted = (): void => {
    answered = true;
    gate.cancel();
  };

  return {
    previewToolProgressEnabled: showsTools,
    commentaryProgressEnabled: showsCommentary,
    suppressDefaultToolProgressMessages: resolveChannelStreamingSuppressDefaultToolProgressMessages(entry, {
      mode,
      draftStreamActive: active,
    }),
    get hasStarted(): boolean {
      return gate.hasStarted;
    },
    get isVisible(): boolean {
      return published !== undefined && !answered;
    },
    get hasStatusHeadline(): boolean {
      return headline() !== undefined;
    },
    get hasPlanProgress(): boolean {
      return draft.plan !== undefined;
    },
    ...{ getSnapshot, getText, reset, resetActivity, resetReasoningProgress, mergeReasoningProgress },
    ...{ pushToolProgress, pushCommentaryProgress, pushPreambleHeadline, markFinalReplyStarted },
    markFinalReplyDelivered: markFinalReplyStarted,
    beginAssistantMessage: (): void => {
      draft.suppressed = false;
      resetReasoningProgress();
    },
    /** Whether a new turn began. One does only after an answer, unless it is forced. */
    beginNewTurn: (options?: { force?: boolean }): boolean => {
      if (!answered && !options?.force) return false;
      answered = false;
      gate.reset();
      reset();
      return true;
    },
    suppress: (): void => resetActivity({ suppressed: true }),
    cancel: gate.cancel,
    start: gate.startNow,
    noteActivity: async (options?: { startImmediately?: boolean }) => gated && work(options?.startImmediately),
    pushToolEvent: rawEvent("tool"),
    pushCommandOutputEvent: rawEvent("command-output"),
    pushPatchEvent: rawEvent("patch"),
    pushItemEvent: (item: Open): Promise<boolean> => {
      const { kind, itemId, progressText } = item;
      if (item.hideFromChannelProgress || item.suppressChannelProgress) return drop(itemId);
      if (kind !== "preamble" || !gated) return pushEvent("item", { ...item, itemKind: kind });
      if (!showsCommentary) return pushPreambleHeadline(progressText);
      return pushCommentaryProgress(progressText, { itemId, complete: isCompleteAgentPreamble(item) });
    },
    pushApprovalEvent: (payload: Open): Promise<boolean> =>
      payload.phase === "resolved" ? drop(`approval:${payload.approvalId}`) : pushEvent("approval", payload),
    pushPlanProgress: async (steps?: AgentPlanStep[], options?: { explanation?: string }): Promise<boolean> => {
      if (!isOpen() || (!gated && !showsTools)) return false;
      draft.plan = steps?.length ? structuredClone(steps) : undefined;
      draft.planExplanation = normalizeOptionalString(options?.explanation);
      return draft.plan || draft.planExplanation ? work(true) : shrink();
    },
    pushNarrationProgress: async (text?: string): Promise<boolean> => {
      if (!gated || !isOpen()) return false;
      draft.narration = oneLine(text) || undefined;
      return refresh();
    },
    pushReasoningProgress: async (text?: string, options?: { snapshot?: boolean }): Promise<boolean> => {
      if (!gated || !isOpen() || params.reasoningGate === false) return false;
      const thought = oneLine(mergeReasoningProgress(text, options));
      if (!thought) return false;
      const line = `${params.reasoningLinePrefix ?? ""}_${thought}_`;
      const index = draft.lines.lastIndexOf(draft.reasoningLine ?? "");
      if (index < 0) add(line);
      else draft.lines = draft.lines.with(index, line);
      draft.reasoningLine = line;
      return work();
    },
  };
};
