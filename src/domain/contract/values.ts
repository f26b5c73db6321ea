export type JsonValue = string | number | boolean | null | JsonValue[] | { [key: string]: JsonValue };

export type JsonSchemaObject = Record<string, unknown>;

export type Awaitable<T> = T | Promise<T>;

/**
 * A value whose shape belongs to a plugin, a channel or the user's config. It is the only `any` in the source, and
 * lets plugins that were typed against OpenClaw's own records compile unchanged.
 */
// biome-ignore lint/suspicious/noExplicitAny: the plugin boundary
export type Untyped = any;

/** A record that names the members the host reads, and lets the others through. */
export type Open<T = unknown> = T & { [member: string]: Untyped };

export type OperatorScope =
  | "operator.admin"
  | "operator.write"
  | "operator.read"
  | "operator.approvals"
  | "operator.questions"
  | "operator.pairing"
  | "operator.talk"
  | "operator.talk.secrets";

export interface SecretRef {
  source: "env" | "file" | "exec";
  provider: string;
  id: string;
}

export type SecretInput = string | SecretRef;

/** The whole config file, with `${ENV}` references filled in. Keys that Chela does not act on are here too. */
export type OpenClawConfig = Open<{
  plugins?: Open<{ entries?: Record<string, Open<{ enabled?: boolean; config?: Record<string, Untyped> }>> }>;
  channels?: Record<string, Untyped>;
}>;

export interface PluginLogger {
  debug?: (message: string, meta?: Record<string, unknown>) => void;
  info: (message: string, meta?: Record<string, unknown>) => void;
  warn: (message: string, meta?: Record<string, unknown>) => void;
  error: (message: string, meta?: Record<string, unknown>) => void;
}

export interface ReplyPayload {
  text?: string;
  mediaUrl?: string;
  mediaUrls?: string[];
  presentation?: Untyped;
  interactive?: Untyped;
  delivery?: Untyped;
  replyToId?: string;
  replyToCurrent?: boolean;
  /** The model asked for `replyToId` in so many words. */
  replyToTag?: boolean;
  audioAsVoice?: boolean;
  isError?: boolean;
  isReasoning?: boolean;
  /** The media may be local files. Only the host can grant this. */
  trustedLocalMedia?: boolean;
  channelData?: Record<string, unknown>;
}

/** One message of a transcript. */
export type AgentMessage = Open<{ role: string; content?: Untyped; timestamp?: number }>;

export type Labelled<Members = unknown> = Open<{ id: string; label: string } & Members>;

/** Speech and realtime providers may be given as a function of the host's catalog context. */
export type OrFactory<Provider> = Provider | ((context: Open) => Provider);
