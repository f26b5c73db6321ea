/** The host says once that an answer is on its way. This repeats it, since a platform's indicator fades. */

import type { InboundContext, ReplyOptions } from "../../../../domain/contract/channel-host.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import { createTypingKeepaliveLoop } from "../feedback/typing.js";
import { agentConfig } from "../routing/agents.js";
import { parseAgentSessionKey } from "../routing/session-keys.js";
import { observe } from "./dispatcher.js";

const INTERVAL_SECONDS = 6;

export interface TypingController {
  onReplyStart(): Promise<void>;
  isActive(): boolean;
  markRunComplete(): void;
  markDispatchIdle(): void;
  /** Final: the indicator does not start again. */
  cleanup(): void;
}

export const createTypingController = (
  cfg: OpenClawConfig,
  ctx: InboundContext,
  options: ReplyOptions,
): TypingController => {
  const agent = agentConfig(cfg, parseAgentSessionKey(ctx.SessionKey)?.agentId ?? ctx.AgentId);
  const setting = (key: string): unknown => agent?.[key] ?? cfg.agents?.defaults?.[key] ?? cfg.session?.[key];
  const isOff = setting("typingMode") === "never" || options.suppressTyping === true;
  const seconds = asPositiveFiniteNumber(setting("typingIntervalSeconds")) ?? INTERVAL_SECONDS;
  const show = (): Promise<void> => observe("onReplyStart", () => options.onReplyStart?.());
  const loop = createTypingKeepaliveLoop({ intervalMs: seconds * 1000, onTick: show });
  let state: "waiting" | "typing" | "over" = "waiting";
  let hasRun = false;

  const cleanup = (): void => {
    if (state === "typing") void observe("onTypingCleanup", () => options.onTypingCleanup?.());
    state = "over";
    loop.stop();
  };

  return {
    onReplyStart: async () => {
      if (isOff || state !== "waiting" || !options.onReplyStart) return;
      state = "typing";
      if (options.typingKeepalive !== false) loop.start();
      await show();
    },
    isActive: () => state === "typing",
    markRunComplete: () => {
      hasRun = true;
      loop.stop();
    },
    markDispatchIdle: () => {
      if (hasRun) cleanup();
    },
    cleanup,
  };
};
