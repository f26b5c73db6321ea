/** Reactions on a sender's message that follow the agent's work. */

import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";
import { iconOfTool } from "../progress/tool-display.js";
import { KeyedAsyncQueue } from "../timing/keyed-queue.js";
import { sleepWithAbort } from "../timing/wait.js";

export const DEFAULT_EMOJIS = {
  queued: "👀",
  thinking: "🧠",
  tool: "🛠️",
  coding: "💻",
  web: "🌐",
  deploy: "🛫",
  build: "🏗️",
  concierge: "💁",
  done: "✅",
  error: "❌",
  stallSoft: "⏳",
  stallHard: "⚠️",
  compacting: "🗜️",
};

export const DEFAULT_TIMING = {
  debounceMs: 700,
  stallSoftMs: 10_000,
  stallHardMs: 30_000,
  doneHoldMs: 1500,
  errorHoldMs: 2500,
};

export type StatusReactionEmojis = Partial<typeof DEFAULT_EMOJIS>;
export type StatusReactionTiming = Partial<typeof DEFAULT_TIMING>;

export interface StatusReactionAdapter {
  setReaction: (emoji: string) => Promise<void>;
  /** For a platform where a message has one reaction from each user. */
  clearReaction?: () => Promise<void>;
  /** For one where reactions add up. */
  removeReaction?: (emoji: string) => Promise<void>;
}

export const CODING_TOOL_TOKENS = "exec process read write edit session_status bash".split(" ");
export const WEB_TOOL_TOKENS = "web_search web-search web_fetch web-fetch browser".split(" ");
export const DEPLOY_TOOL_TOKENS = "fastlane deploy upload testflight ship release publish distribute".split(" ");
export const BUILD_TOOL_TOKENS = "build compile xcode swift gradle cargo make cmake webpack vite tsc lint".split(" ");
export const CONCIERGE_TOOL_TOKENS =
  "navigate click fill screenshot scroll page form puppeteer playwright selenium chromedp".split(" ");

const CATEGORIES = [
  ["deploy", DEPLOY_TOOL_TOKENS],
  ["build", BUILD_TOOL_TOKENS],
  ["concierge", CONCIERGE_TOOL_TOKENS],
  ["web", WEB_TOOL_TOKENS],
  ["coding", CODING_TOOL_TOKENS],
] as const;

/** The user's emoji for the tool's category, else the tool's own icon, else the category's. */
export const resolveToolEmoji = (
  toolName: string | undefined,
  emojis: Required<StatusReactionEmojis>,
  overrides?: StatusReactionEmojis,
): string => {
  const name = normalizeLowercaseStringOrEmpty(toolName);
  const category = CATEGORIES.find(([, tokens]) => tokens.some((token) => name.includes(token)))?.[0] ?? "tool";
  return (overrides?.[category] === undefined && iconOfTool(name)) || emojis[category];
};

export type StatusReactionController = ReturnType<typeof createStatusReactionController>;

/** Calls the platform one at a time. Earlier reactions stay until the end, so that none flickers. No method rejects. */
export const createStatusReactionController = (params: {
  enabled: boolean;
  adapter: StatusReactionAdapter;
  initialEmoji: string;
  /** `acknowledgement` keeps the first reaction, unless the turn fails. */
  presentation?: "activity" | "acknowledgement";
  emojis?: StatusReactionEmojis;
  timing?: StatusReactionTiming;
  onError?: (error: unknown) => void;
}) => {
  const { enabled, adapter, initialEmoji } = params;
  const quiet = params.presentation === "acknowledgement";
  const emojis = { ...DEFAULT_EMOJIS, queued: initialEmoji, ...params.emojis };
  const timing = { ...DEFAULT_TIMING, ...params.timing };
  const calls = new KeyedAsyncQueue();
  const shown = new Set<string>();
  let [current, wanted, finished] = ["", "", !enabled];
  let debounce: NodeJS.Timeout | undefined;
  let stalls: NodeJS.Timeout[] = [];

  const report = (error: unknown): void => params.onError?.(error);
  const inTurn = async (call: () => Promise<void>): Promise<void> => {
    if (enabled) await calls.enqueue("", call).catch(report);
  };
  const show = async (emoji: string): Promise<void> => {
    if (!adapter.removeReaction || !shown.has(emoji)) await adapter.setReaction(emoji);
    shown.add(emoji);
    current = emoji;
  };
  const removeAllBut = async (kept?: string): Promise<void> => {
    for (const emoji of [...shown].filter((one) => one !== kept)) {
      await adapter.removeReaction?.(emoji).catch(report);
      shown.delete(emoji);
    }
  };
  const cancelPending = (): void => {
    clearTimeout(debounce);
    wanted = current;
  };
  const rest = (): void => {
    cancelPending();
    for (const stall of stalls) clearTimeout(stall);
  };
  const want = (emoji: string, delayMs?: number): void => {
    if (emoji === wanted) return;
    clearTimeout(debounce);
    wanted = emoji;
    const apply = () => void inTurn(async () => (emoji === current ? undefined : show(emoji)));
    if (delayMs === undefined) apply();
    else debounce = setTimeout(apply, delayMs);
  };
  const work = (emoji: string, delayMs?: number): void => {
    if (finished) return;
    want(quiet ? initialEmoji : emoji, delayMs);
    if (quiet) return;
    for (const stall of stalls) clearTimeout(stall);
    stalls = (["stallSoft", "stallHard"] as const).map((stall) =>
      setTimeout(() => want(emojis[stall]), timing[`${stall}Ms`]).unref(),
    );
  };
  /** It is held for a moment, so that it is seen before the caller clears it. */
  const finish = (emoji: string, holdMs: number): Promise<void> => {
    finished = true;
    rest();
    return inTurn(async () => {
      await show(emoji);
      await removeAllBut(emoji);
      await sleepWithAbort(holdMs);
    });
  };

  return {
    setQueued: (): void => work(emojis.queued),
    setThinking: (): void => work(emojis.thinking, timing.debounceMs),
    setTool: (toolName?: string): void => work(resolveToolEmoji(toolName, emojis, params.emojis), timing.debounceMs),
    setCompacting: (): void => work(emojis.compacting, timing.debounceMs),
    cancelPending,
    setDone: () => (quiet ? finish(initialEmoji, 0) : finish(emojis.done, timing.doneHoldMs)),
    setError: () => finish(emojis.error, timing.errorHoldMs),
    clear: (): Promise<void> => {
      finished = true;
      rest();
      return inTurn(async () => {
        if (!adapter.clearReaction) await removeAllBut();
        else await adapter.clearReaction();
        shown.clear();
        current = "";
      });
    },
    restoreInitial: (): Promise<void> => {
      rest();
      wanted = initialEmoji;
      return inTurn(async () => {
        if (current !== initialEmoji || shown.size > 1) await show(initialEmoji);
        await removeAllBut(initialEmoji);
      });
    },
  };
};
