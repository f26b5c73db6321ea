import type { TurnRequest, TurnResult } from "../turns/turn.js";

/** Who wrote a message, as the way in knows them. */
export interface Sender {
  /** What `commands.allowFrom` and `commands.ownerAllowFrom` are matched against. */
  readonly id?: string;
  /** Set for a gateway's client, and for nobody else. */
  readonly scopes?: ReadonlyArray<string>;
  /** False if their channel's own allow-list does not let them give commands. */
  readonly isAllowed?: boolean;
  /** The conversation's addresses on its channel. */
  readonly from?: string;
  readonly to?: string;
  readonly threadId?: string | number;
}

export interface ChatMessage extends TurnRequest {
  /** Without one, the message is the application's own, and may give any command. @internal */
  readonly sender?: Sender;
  /** What is read for a command, where `message` has more than the sender wrote. @internal */
  readonly typed?: string;
}

/** A command that was refused or failed has an `error`, and a `text` that tells the user so. */
export interface ChatResult extends TurnResult {
  /** The command's name, if the message was one. `stopReason` is `command`, unless a turn followed. */
  readonly command?: string;
}

export interface CommandInfo {
  readonly name: string;
  readonly description: string;
  readonly acceptsArgs: boolean;
  /** Nothing for one of the host's own. */
  readonly pluginId?: string;
}

/** The channel of a message that names none. */
export const DIRECT_CHANNEL = "webchat";

export const channelOf = ({ messageChannel }: Pick<ChatMessage, "messageChannel">): string =>
  messageChannel?.trim().toLowerCase() || DIRECT_CHANNEL;
