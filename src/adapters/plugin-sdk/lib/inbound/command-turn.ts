/** Whether a message is a command, as the channel has said. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";

const KINDS = { native: "native", text: "text-slash", message: "normal" } as const;

export type CommandTurnSource = keyof typeof KINDS;
export type CommandTurnKind = (typeof KINDS)[CommandTurnSource];

export interface CommandTurnContext {
  kind: CommandTurnKind;
  source: CommandTurnSource;
  authorized: boolean;
  commandName?: string;
  body?: string;
}

export const createCommandTurnContext = (
  source: CommandTurnSource,
  input: { authorized: boolean; commandName?: string; body?: string },
): CommandTurnContext => ({
  kind: KINDS[source],
  source,
  authorized: source !== "message" && input.authorized,
  commandName: input.commandName,
  body: input.body,
});

const SOURCES = Object.keys(KINDS) as CommandTurnSource[];

export const sourceOfKind = (kind: unknown): CommandTurnSource | undefined =>
  SOURCES.find((source) => KINDS[source] === kind);

/** `CommandTurn` can take an authorisation away. Only `CommandAuthorized` gives one. */
export const commandTurnOf = (ctx: InboundContext, text: string): CommandTurnContext => {
  if (ctx.CommandInterpretationSuppressed === true) {
    return createCommandTurnContext("message", { authorized: false, body: "" });
  }
  const stated: Partial<CommandTurnContext> | undefined = ctx.CommandTurn;
  const source = sourceOfKind(stated?.kind) ?? SOURCES.find((one) => one === (stated?.source ?? ctx.CommandSource));
  const body = stated?.body || text;
  return createCommandTurnContext(source ?? "message", {
    authorized: ctx.CommandAuthorized === true && stated?.authorized !== false,
    commandName: stated?.commandName ?? /^\s*\/([^\s@]+)/.exec(body)?.[1],
    body,
  });
};

type Turn = CommandTurnContext | undefined;

export const isNativeCommandTurn = (turn: Turn): boolean => turn?.kind === "native";

export const isTextSlashCommandTurn = (turn: Turn): boolean => turn?.kind === "text-slash";

export const isAuthorizedTextSlashCommandTurn = (turn: Turn): boolean => turn?.kind === "text-slash" && turn.authorized;

export const isExplicitCommandTurn = (turn: Turn): boolean =>
  isNativeCommandTurn(turn) || isAuthorizedTextSlashCommandTurn(turn);
