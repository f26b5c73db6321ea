import type * as Effect from "effect/Effect";
import type { Typed } from "../../domain/chat/matching.js";
import type { ChatMessage } from "../../domain/chat/message.js";
import type { Standing } from "../../domain/chat/standing.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Accepted } from "../../domain/turns/turn.js";

export interface CommandCall extends Typed {
  readonly accepted: Accepted;
  readonly message: ChatMessage;
  readonly standing: Standing;
}

export interface CommandReply {
  readonly payloads: ReadonlyArray<ReplyPayload>;
  /** The message of a turn that is to follow, under the command's run id. */
  readonly followUp?: string;
}

export interface Command {
  readonly name: string;
  /**
   * An `urgent` one ends or frees other work, so it waits for nothing, and is served during a drain. The session's later
   * messages wait for one that is `renewing`, since it aborts whatever it finds there.
   */
  readonly order?: "urgent" | "renewing";
  /** Neither it nor its reply enters the session's history. */
  readonly leavesNoTrace?: boolean;
  readonly run: (call: CommandCall) => Effect.Effect<CommandReply, Problem>;
}

export const saying = (...texts: ReadonlyArray<string>): CommandReply => ({
  payloads: texts.map((text) => ({ text })),
});

export const notAllowed = ({ word }: Typed, needs: string): Problem => ({
  code: "chat_command_refused",
  message: `You may not use /${word}.`,
  fix: `It needs ${needs}.`,
});

export const AUTHORIZED = "a sender whom commands.allowFrom or commands.ownerAllowFrom names";
