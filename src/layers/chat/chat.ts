import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import { channelNamed, channelsIn } from "../../domain/channels/registry.js";
import { approvalNotice } from "../../domain/chat/approvals.js";
import { parseCommand, type Typed } from "../../domain/chat/matching.js";
import { type ChatMessage, type ChatResult, type CommandInfo, channelOf } from "../../domain/chat/message.js";
import { mayApprove, standingOf } from "../../domain/chat/standing.js";
import { StorageError } from "../../domain/storage/records.js";
import { sessionForTurn } from "../../domain/turns/request.js";
import { type Accepted, matchesRun, type TurnRequest } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Replicas } from "../../services/host/replicas.js";
import { Approvals } from "../../services/plugins/approvals.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { Chat } from "../../services/turns/chat.js";
import { type TurnRefusal, Turns } from "../../services/turns/turns.js";
import type { Command, CommandCall } from "./command.js";
import { type CommandRunNeeds, makeCommandRuns } from "./command-runs.js";
import { type HostCommand, type HostCommandNeeds, makeHostCommands } from "./host-commands.js";
import type { OrphanNeeds } from "./orphaned-commands.js";
import { makePluginCommands, type PluginCommandNeeds } from "./plugin-commands.js";
import { makeRelay, type RelayNeeds } from "./relay.js";
import type { RunControl } from "./shared-runs.js";

type Attempt<A> = Effect.Effect<A, TurnRefusal>;

/** What one form of sending does with each kind of message. */
interface Ways<A> {
  readonly turn: (request: TurnRequest) => Attempt<A>;
  readonly command: (command: Command, call: CommandCall) => Attempt<A>;
}

const cutOff = (): StorageError =>
  new StorageError({
    code: "storage_unavailable",
    message: "This gateway has no such run, and cannot ask the other replicas while the database is away.",
    fix: "Try again.",
  });

type ChatNeeds = CommandRunNeeds | HostCommandNeeds | OrphanNeeds | PluginCommandNeeds | RelayNeeds;

export const chatLayer: Layer.Layer<Chat, never, ChatNeeds> = Layer.scoped(
  Chat,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const approvals = yield* Approvals;
    const config = yield* HostConfig;
    const events = yield* AgentEvents;
    const plugins = yield* Plugins;
    const replicas = yield* Replicas;
    const turns = yield* Turns;
    const clock = yield* Effect.clock;
    const listeners = new Set([yield* makeRelay]);

    const announce = (result: ChatResult): void => {
      approvals.leave(result.runId);
      for (const listener of listeners) listener(result);
    };
    const runs = yield* makeCommandRuns(announce);
    const ofPlugins = yield* makePluginCommands;
    turns.onResult((result) => runs.active.has(result.runId) || announce(result));

    const active = (): ReadonlyArray<Accepted> => [
      ...[...runs.active.values()].map(({ accepted }) => accepted),
      ...turns.active().filter(({ runId }) => !runs.active.has(runId)),
    ];

    /** An urgent command is left alone: it may be the `/stop` that is asking. */
    const abortHere: RunControl["abort"] = Effect.fnUntraced(function* (which) {
      const stopping = [...runs.active.values()].filter(
        ({ command, accepted }) => !which.turnsOnly && command.order !== "urgent" && matchesRun(which, accepted),
      );
      for (const { stop } of stopping) stop();
      const ofTurns = yield* turns.abort(which);
      const ofCommands = yield* Effect.forEach(stopping, ({ result }) => Effect.map(result, ({ runId }) => runId));
      return [...new Set([...ofCommands, ...ofTurns])];
    });

    const here: RunControl = {
      abort: abortHere,
      find: (which) =>
        Effect.map(runs.launched(which.runId), () =>
          (which.turnsOnly ? turns.active() : active()).filter((run) => matchesRun(which, run)),
        ),
      wait: Effect.fnUntraced(function* (runId) {
        const command = runs.active.get(runId);
        return command ? yield* command.result : ((yield* turns.wait(runId)) ?? (yield* runs.receipt(runId)));
      }),
    };
    const { abort, find, wait } = replicas.isShared
      ? (yield* Effect.promise(() => import("./shared-runs.js"))).shareRuns(here, replicas)
      : here;
    if (replicas.isShared) {
      yield* (yield* Effect.promise(() => import("./orphaned-commands.js"))).endOrphanedCommands(runs, announce);
    }

    const stop: Chat["Type"]["stop"] = (which) =>
      Effect.filterOrFail(abort(which), (runIds) => runIds.length > 0 || replicas.isUp(), cutOff);

    const withHosts = (listed: ReadonlyArray<CommandInfo>): ReadonlyArray<CommandInfo> => [
      ...ofHost.map(({ name, description, acceptsArgs }) => ({ name, description, acceptsArgs })),
      ...listed.filter(({ name }) => !ofHost.some((own) => own.name === name.toLowerCase())),
    ];
    const commands: Chat["Type"]["commands"] = (messageChannel) =>
      Effect.map(ofPlugins.list(channelOf({ messageChannel })), withHosts);
    const ofHost: ReadonlyArray<HostCommand> = yield* makeHostCommands({ stop, commands });

    /** As in OpenClaw, `commands.text: false` spares a channel that has no commands of its own to offer in their place. */
    const readsCommands = (channel: string): boolean =>
      config.settings.commands?.text !== false ||
      !channelNamed(channelsIn(plugins.current().registry), channel)?.plugin.capabilities?.nativeCommands;

    const hostCommand = ({ word, args }: Typed): Command | undefined =>
      ofHost.find(({ name, acceptsArgs }) => name === word && (acceptsArgs || args === ""));

    const askSender = ({ runId, agentId, sessionKey }: Accepted): void =>
      approvals.attend(runId, (pending) => {
        const data = { phase: "requested", approvalId: pending.id, text: approvalNotice(pending), approval: pending };
        events.emit({ runId, agentId, sessionKey, stream: "approval", data });
      });

    const route = Effect.fnUntraced(function* <A>(given: ChatMessage, ways: Ways<A>) {
      const session = yield* sessionForTurn(config.roster, given);
      const runId = given.runId || crypto.randomUUID();
      const accepted = { ...session, runId, acceptedAt: clock.unsafeCurrentTimeMillis() };
      const standing = standingOf(config.settings.commands, given);
      const {
        sender,
        typed: written = given.message,
        ...request
      } = { ...given, ...session, runId, senderIsOwner: standing.isOwner };
      const channel = channelOf(given);
      const typed = readsCommands(channel) ? parseCommand(written) : undefined;
      const asCommand = (command: Command, said: Typed): Attempt<A> =>
        ways.command(command, { ...said, accepted, standing, message: { ...request, message: written, sender } });

      const own = typed && hostCommand(typed);
      if (typed && own?.order === "urgent") return yield* asCommand(own, typed);
      const work = Effect.gen(function* () {
        const command = own ?? (typed && (yield* ofPlugins.find(typed, channel)));
        if (command && typed) return yield* asCommand(command, typed);
        yield* runs.renewed(session.sessionKey);
        return yield* ways.turn(request);
      });
      if (!sender || !mayApprove(standing)) return yield* activity.admit(work);
      askSender(accepted);
      // A message that was refused, or is a repeat, has no result to come.
      const leaveIfOver = Effect.sync(() => active().some((run) => run.runId === runId) || approvals.leave(runId));
      return yield* Effect.ensuring(activity.admit(work), leaveIfOver);
    });

    const waiting: Ways<ChatResult> = {
      turn: turns.run,
      command: (command, call) =>
        runs.active.get(call.accepted.runId)?.result ??
        Effect.acquireUseRelease(
          runs.launch(command, call),
          ({ result }) => result,
          ({ stop, result }, exit) => (Exit.isSuccess(exit) ? Effect.void : Effect.zipRight(Effect.sync(stop), result)),
        ),
    };

    const acknowledging: Ways<Accepted & { readonly isRepeat: boolean }> = {
      turn: turns.submit,
      command: (command, call) =>
        Effect.map(runs.launchOnce(command, call), (isNew) => ({ ...call.accepted, isRepeat: !isNew })),
    };

    return {
      send: (message) => route(message, waiting),
      submit: (message) => route(message, acknowledging),
      wait,
      abort,
      stop,
      active,
      find,
      commands,
      loadedCommands: () => withHosts(ofPlugins.loaded()),
      knows: (typed, channel) =>
        hostCommand(typed) ? Effect.succeed(true) : Effect.map(ofPlugins.find(typed, channel), Boolean),
      onResult: (listener) => {
        listeners.add(listener);
        return () => void listeners.delete(listener);
      },
    };
  }),
);
