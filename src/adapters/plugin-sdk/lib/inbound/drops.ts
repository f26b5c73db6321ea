import { resolveGlobalSingleton } from "../state/shared.js";

export type LogFn = (message: string) => void;

const MAX_REMEMBERED = 512;

/** Forgets the key that was used longest ago. */
const isRepeat = (key: string): boolean => {
  const seen = resolveGlobalSingleton(Symbol.for("chela.inbound.loggedDrops"), () => new Set<string>());
  const wasSeen = seen.delete(key);
  seen.add(key);
  const [oldest = key] = seen;
  if (seen.size > MAX_REMEMBERED) seen.delete(oldest);
  return wasSeen;
};

/** With `onceKey`, a reason is logged once for that key and channel. */
export const logInboundDrop = (params: {
  log: LogFn;
  channel: string;
  reason: string;
  target?: string;
  onceKey?: string;
  hint?: string;
}): void => {
  const { channel, reason, target, onceKey, hint } = params;
  if (onceKey !== undefined && isRepeat(JSON.stringify([channel, reason, onceKey]))) return;
  params.log(`${channel}: drop ${reason}${target ? ` target=${target}` : ""}${hint ? `. ${hint}` : ""}`);
};
