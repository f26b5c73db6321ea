/** Why a gateway goes down, as its clients and plugins are told. */
export interface Stop {
  readonly reason: string;
  /** Set for a restart: about how long the gateway will be away, once it has drained. */
  readonly restartExpectedMs?: number;
}

export const FOR_GOOD: Stop = { reason: "gateway stopping" };
export const FOR_RESTART: Stop = { reason: "gateway restarting", restartExpectedMs: 1_500 };
