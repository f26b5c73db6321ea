import type { Open } from "../contract/values.js";
import type { Problem } from "../diagnostics/diagnostic.js";

/**
 * What a run tells as it goes. The host's streams are:
 *
 * - `lifecycle`: `phase` is `start`, and last of all `end` or `error`, with `aborted`, `stopReason` and `error`.
 * - `assistant` and `thinking`: `delta`, and `text`, which is all of that model answer so far.
 * - `tool`: `phase` is `start` (`args`), `update` (`partialResult`) or `result` (`isError`, `result`), with `name` and
 *   `toolCallId`.
 * - `compaction`: `phase` is `start` or `end`.
 */
export interface AgentEvent {
  readonly runId: string;
  /** From 1, in each run. */
  readonly seq: number;
  readonly ts: number;
  readonly stream: string;
  readonly data: Open;
  readonly sessionKey?: string;
  readonly sessionId?: string;
  readonly agentId?: string;
}

export const endsRun = ({ stream, data }: Pick<AgentEvent, "stream" | "data">): boolean =>
  stream === "lifecycle" && (data.phase === "end" || data.phase === "error");

/** The data of a run's last event. A run that was aborted has ended, and not failed. */
export const lifecycleEnd = ({
  error,
  stopReason,
  startedAt,
  endedAt,
}: Readonly<{ stopReason: string; error?: Problem; startedAt: number; endedAt: number }>): Record<string, unknown> => {
  const aborted = error?.code === "turn_aborted";
  return {
    phase: error && !aborted ? "error" : "end",
    aborted,
    stopReason,
    startedAt,
    endedAt,
    ...(error && { error: error.message }),
  };
};
