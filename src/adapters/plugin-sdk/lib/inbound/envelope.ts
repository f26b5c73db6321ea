/** The bracketed line before a message's text, which tells the model where, from whom and when it came. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { normalizeChatType } from "../routing/session-keys.js";

export interface EnvelopeFormatOptions {
  /** `local`, which is the default, `utc`, `user`, or an IANA name. */
  timezone?: string;
  includeTimestamp?: boolean;
  includeElapsed?: boolean;
  userTimezone?: string;
}

export interface AgentEnvelopeParams {
  channel: string;
  from?: string;
  host?: string;
  ip?: string;
  body: string;
  timestamp?: number | Date;
  previousTimestamp?: number | Date;
  envelope?: EnvelopeFormatOptions;
}

const isZone = (timeZone: string): boolean => {
  try {
    return !!new Intl.DateTimeFormat("en-US", { timeZone });
  } catch {
    return false;
  }
};

/** The three `envelope*` keys are those of configs from before 2026.9. */
export const resolveEnvelopeFormatOptions = (cfg?: OpenClawConfig): EnvelopeFormatOptions => {
  const { userTimezone, envelopeTimezone, envelopeTimestamp, envelopeElapsed } = cfg?.agents?.defaults ?? {};
  const user = textOf(userTimezone);
  return {
    timezone: envelopeTimezone ?? (user && (isZone(user) ? user : "local")),
    includeTimestamp: envelopeTimestamp !== "off",
    includeElapsed: envelopeElapsed !== "off",
    userTimezone,
  };
};

/** A name is the sender's own, and must not be able to close the bracket or begin a line. */
const asLabel = (text: string): string => text.replaceAll("[", "(").replaceAll("]", ")").replace(/\s+/g, " ").trim();

const formatTime = (date: Date, options: EnvelopeFormatOptions): string => {
  const asked = textOf(options.timezone) ?? "local";
  const user = textOf(options.userTimezone);
  const isLocal = /^(?:local|host|user)$/i.test(asked);
  const isUtc = !isLocal && (/^(?:utc|gmt)$/i.test(asked) || !isZone(asked));
  const usersZone = /^user$/i.test(asked) && user && isZone(user) ? user : undefined;
  const parts = new Intl.DateTimeFormat("en-US", {
    timeZone: isLocal ? usersZone : isUtc ? "UTC" : asked,
    timeZoneName: "short",
    weekday: "short",
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  }).formatToParts(date);
  const at = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  const [day, time] = [`${at.weekday} ${at.year}-${at.month}-${at.day}`, `${at.hour}:${at.minute}:${at.second}`];
  return isUtc ? `${day}T${time}Z` : `${day} ${time} ${at.timeZoneName}`;
};

const formatElapsed = (ms: number): string => {
  const seconds = Math.round(ms / 1000);
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  if (minutes < 1) return `+${seconds}s`;
  if (minutes < 60) return `+${minutes}m`;
  return hours < 48 ? `+${hours}h` : `+${Math.round(hours / 24)}d`;
};

export const formatAgentEnvelope = (params: AgentEnvelopeParams): string => {
  const { timestamp, previousTimestamp, envelope = {} } = params;
  const date = new Date(timestamp ?? Number.NaN);
  const gap = (date.getTime() || Number.NaN) - new Date(previousTimestamp || Number.NaN).getTime();
  const parts = [
    textOf(params.channel) ?? "Channel",
    params.from,
    envelope.includeElapsed !== false && gap >= 0 ? formatElapsed(gap) : undefined,
    params.host,
    params.ip,
    envelope.includeTimestamp !== false && !Number.isNaN(date.getTime()) ? formatTime(date, envelope) : undefined,
  ];
  return `[${asLabel(parts.map(textOf).join(" "))}] ${params.body}`;
};

type Sender = Partial<Record<"name" | "username" | "tag" | "e164" | "id", string>>;

const senderLabelOf = (sender: Sender = {}): string | undefined => {
  const name = textOf(sender.name) ?? textOf(sender.username) ?? textOf(sender.tag);
  const id = textOf(sender.e164) ?? textOf(sender.id);
  return name && id && name !== id ? `${name} (${id})` : (name ?? id);
};

/** The text also begins with who wrote it. */
export const formatInboundEnvelope = (
  params: AgentEnvelopeParams & { chatType?: string; senderLabel?: string; sender?: Sender; fromMe?: boolean },
): string => {
  const isDirect = (normalizeChatType(params.chatType) ?? "direct") === "direct";
  const peer = params.fromMe ? "(self)" : asLabel(textOf(params.from) ?? "").split(" id:")[0];
  const speaker = isDirect
    ? peer?.replace(/^.*:.*$/, "(sender)")
    : asLabel(textOf(params.senderLabel) ?? senderLabelOf(params.sender) ?? "");
  return formatAgentEnvelope({ ...params, body: speaker ? `${speaker}: ${params.body}` : params.body });
};

export const formatInboundFromLabel = (params: {
  isGroup: boolean;
  groupLabel?: string;
  groupId?: string;
  directLabel: string;
  directId?: string;
  groupFallback?: string;
}): string => {
  const { isGroup } = params;
  const label = isGroup ? (textOf(params.groupLabel) ?? (params.groupFallback || "Group")) : params.directLabel.trim();
  const id = textOf(isGroup ? params.groupId : params.directId);
  return id && (isGroup || id !== label) ? `${label} id:${id}` : label;
};
