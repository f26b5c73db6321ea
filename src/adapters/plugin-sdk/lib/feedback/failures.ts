import { formatErrorMessage } from "../errors/format.js";

type Failure = { log: (message: string) => void; channel: string; target?: string; error: unknown };

const report = ({ log, channel, target, error }: Failure, what: string): void =>
  log(`${channel}: could not ${what}${target ? ` in ${target}` : ""}: ${formatErrorMessage(error)}`);

export const logTypingFailure = (params: Failure & { action?: "start" | "stop" }): void =>
  report(params, `${params.action ?? "set"} the typing indicator`);

export const logAckFailure = (params: Failure): void => report(params, "remove the acknowledgement");

export const missingTargetError = (provider: string, hint?: string): Error =>
  new Error(`A message for ${provider} needs a target${hint?.trim() ? `: ${hint.trim()}` : "."}`);
