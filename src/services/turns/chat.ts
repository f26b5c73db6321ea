import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Typed } from "../../domain/chat/matching.js";
import type { ChatMessage, ChatResult, CommandInfo } from "../../domain/chat/message.js";
import type { StorageError } from "../../domain/storage/records.js";
import type { RunQuery } from "../../domain/turns/topics.js";
import type { Accepted } from "../../domain/turns/turn.js";
import type { TurnRefusal } from "./turns.js";

export interface ChatService {
  /** For a caller that waits. Interrupting it aborts the command or the turn. */
  readonly send: (message: ChatMessage) => Effect.Effect<ChatResult, TurnRefusal>;
  /** Acknowledges the message, and goes on with it. A `runId` of the last day is not run again. @internal */
  readonly submit: (message: ChatMessage) => Effect.Effect<Accepted & { readonly isRepeat: boolean }, TurnRefusal>;
  /** The result of a message that is under way or was submitted in the last day. Nothing for any other id. @internal */
  readonly wait: (runId: string) => Effect.Effect<ChatResult | undefined, StorageError>;
  /** Aborts the commands and turns that match, on any replica, and gives their ids once they have ended. @internal */
  readonly abort: (which: RunQuery) => Effect.Effect<ReadonlyArray<string>>;
  /** @internal The same for a client, who is not told that nothing runs while the other replicas cannot be asked. */
  readonly stop: (which: RunQuery) => Effect.Effect<ReadonlyArray<string>, StorageError>;
  /** This host's commands and turns that are under way or waiting. @internal */
  readonly active: () => ReadonlyArray<Accepted>;
  /** @internal Those of all replicas that match. */
  readonly find: (which: RunQuery) => Effect.Effect<ReadonlyArray<Accepted>>;
  /** The host's commands, and then the plugins' that serve the channel. It loads the waiting plugins that have any. @internal */
  readonly commands: (channel?: string) => Effect.Effect<ReadonlyArray<CommandInfo>, TurnRefusal>;
  /** The same for all channels, without loading any. @internal */
  readonly loadedCommands: () => ReadonlyArray<CommandInfo>;
  /** @internal */
  readonly knows: (typed: Typed, channel: string) => Effect.Effect<boolean, TurnRefusal>;
  /** Hears one result for each run, of any turn too. It must not throw. It gives the way to stop. @internal */
  readonly onResult: (listener: (result: ChatResult) => void) => () => void;
}

/**
 * Takes a user's message: a command, or else a turn on `Turns`. A message that has been accepted ends in a result,
 * whatever goes wrong. A sender who may approve is asked about their own run's tool calls, on its `approval` stream.
 */
export class Chat extends Context.Tag("chela/Chat")<Chat, ChatService>() {}
