import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import { cleanArgs, matchCommand, servesChannel, type Typed } from "../../domain/chat/matching.js";
import { type CommandInfo, channelOf } from "../../domain/chat/message.js";
import type { PluginCommandContext, PluginCommandResult } from "../../domain/contract/commands.js";
import { isRecord, isText } from "../../domain/data.js";
import { about, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import type { Fault } from "../../domain/plugins/owner.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { TurnError } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Sessions } from "../../services/sessions/sessions.js";
import type { TurnRefusal } from "../../services/turns/turns.js";
import { callPlugin, Tenancy } from "../bridge/plugin-call.js";
import { bindingHelpers } from "../runtime/sdk-host/channels.js";
import { AUTHORIZED, type Command, type CommandCall, type CommandReply, notAllowed } from "./command.js";

const TIMEOUT_MS = 300_000;

type Registered = Registration<"registerCommand">;

interface PluginCommands {
  readonly find: (typed: Typed, channel: string) => Effect.Effect<Command | undefined, TurnRefusal>;
  readonly list: (channel: string) => Effect.Effect<ReadonlyArray<CommandInfo>, TurnRefusal>;
  readonly loaded: () => ReadonlyArray<CommandInfo>;
}

export type PluginCommandNeeds = Activity | HostConfig | Plugins | Reporter | RunningHost | Sessions | Telemetry;

const infoOf = ({ owner, args: [{ name, description, acceptsArgs }] }: Registered): CommandInfo => ({
  name: name.trim(),
  description: description.trim(),
  acceptsArgs: Boolean(acceptsArgs),
  pluginId: owner.id,
});

const refusalOf = ({ args: [{ requireAuth, requiredScopes = [] }] }: Registered, call: CommandCall) => {
  if (requireAuth !== false && !call.standing.isAuthorized) return notAllowed(call, AUTHORIZED);
  const missing = requiredScopes.find((scope) => !call.standing.holds(scope));
  return missing && notAllowed(call, call.message.sender?.scopes ? `the scope ${missing}` : "the owner");
};

/** It throws if the answer is not JSON. Only the host may call media local. */
const replyOf = (answer: unknown, body: string): CommandReply => {
  const given = (isRecord(answer) ? jsonCopy(answer) : {}) as PluginCommandResult;
  const { continueAgent, suppressReply, trustedLocalMedia: _trusted, text, ...rest } = given;
  const payload = { ...rest, ...(isText(text) && { text }) };
  const isSaid = suppressReply !== true && Object.keys(payload).length > 0;
  return { payloads: isSaid ? [payload] : [], ...(continueAgent === true && { followUp: body }) };
};

export const makePluginCommands: Effect.Effect<PluginCommands, never, PluginCommandNeeds> = Effect.gen(function* () {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const running = yield* RunningHost;
  const sessions = yield* Sessions;
  const telemetry = yield* Telemetry;

  const all = () => registered(plugins.current().registry, "registerCommand");
  const lookUp = (typed: Typed, channel: string) => matchCommand(typed, channel, all(), ({ args }) => args[0]);
  const load = (name?: string) =>
    Effect.catchTag(plugins.ensure({ for: "command", name }), "RequiredPluginError", (error) =>
      Effect.fail(new TurnError(problemOf(error))),
    );

  const contextOf = (
    { owner, args: [{ requiredScopes }] }: Registered,
    { accepted: { agentId, sessionKey }, message, standing, args }: CommandCall,
  ): PluginCommandContext => {
    const { id, scopes, from = id, to = sessionKey, threadId } = message.sender ?? {};
    const channel = channelOf(message);
    const { conversation } = message;
    return {
      channel,
      channelId: channel,
      senderId: id,
      isAuthorizedSender: standing.isAuthorized,
      ...((requiredScopes?.length || owner.origin === "bundled") && { senderIsOwner: standing.isOwner }),
      gatewayClientScopes: scopes && [...scopes],
      agentId,
      sessionKey,
      args: cleanArgs(args),
      commandBody: message.message.trim(),
      config: config.current(),
      from,
      to,
      accountId: message.agentAccountId,
      messageThreadId: threadId,
      runtimeContext: { llm: owner.runtime?.llm },
      threadParentId: conversation?.parentConversationId,
      ...bindingHelpers(running, conversation && { owner, conversation, senderId: id, sessionKey }),
    };
  };

  /** What went wrong is for the log: the sender may be a stranger. */
  const failed = ({ owner, names: [name] }: Registered, { message, location, stack }: Partial<Fault>): Problem => {
    const problem = {
      code: "chat_command_failed",
      message: message ?? "",
      location,
      fix: "Mend the command.",
    } as const;
    reporter.incident(about(owner, "error", problem, `registerCommand(${name})`), stack);
    return { code: "chat_command_failed", message: `The command /${name} failed.`, fix: "See the host's log." };
  };

  const invoke = (found: Registered, call: CommandCall, sessionId: string, tenancy: Tenancy) => {
    const { owner } = found;
    const answer = async (abortSignal: AbortSignal): Promise<CommandReply> => {
      const context = { ...contextOf(found, call), sessionId, abortSignal };
      return replyOf(await owner.enter(() => found.args[0].handler(context), call.accepted), call.message.message);
    };
    const work = Effect.timeoutFail(
      callPlugin(activity, tenancy, answer, (thrown) => failed(found, owner.explain(thrown))),
      { duration: TIMEOUT_MS, onTimeout: () => failed(found, { message: `No answer in ${TIMEOUT_MS / 1000} s.` }) },
    );
    return telemetry.measure("command", owner.id, found.names[0] ?? "", work, (exit) =>
      Exit.isSuccess(exit) ? "ok" : Exit.isInterrupted(exit) ? "aborted" : "error",
    );
  };

  /** Looks the command up again, since its plugin may have been replaced since the message was accepted. */
  const run = (call: CommandCall, sessionId?: string): Effect.Effect<CommandReply, Problem> =>
    Effect.uninterruptibleMask((restore) => {
      const found = lookUp(call, channelOf(call.message));
      const handover = plugins.handover(found?.owner.id);
      if (handover) return restore(Effect.flatMap(handover, () => run(call, sessionId)));
      if (!found) return Effect.succeed({ payloads: [], followUp: call.message.message });
      const refusal = refusalOf(found, call);
      if (refusal) return Effect.fail(refusal);
      if (!sessionId) return restore(Effect.flatMap(sessions.ensure(call.accepted), (it) => run(call, it.sessionId)));
      const tenancy = new Tenancy();
      const release = activity.hold("part", found.owner.generation, tenancy.cut);
      return Effect.ensuring(restore(invoke(found, call, sessionId, tenancy)), Effect.sync(release));
    });

  return {
    find: (typed, channel) =>
      Effect.map(load(typed.word), () => {
        const name = lookUp(typed, channel)?.names[0];
        return name === undefined ? undefined : { name, run: (call) => run(call) };
      }),
    list: (channel) =>
      Effect.map(load(), () =>
        all()
          .filter(({ args }) => servesChannel(args[0], channel))
          .map(infoOf),
      ),
    loaded: () => all().map(infoOf),
  };
});
