import * as Effect from "effect/Effect";
import { approvalNotice, readAnswer } from "../../domain/chat/approvals.js";
import { type CommandInfo, channelOf } from "../../domain/chat/message.js";
import { mayApprove } from "../../domain/chat/standing.js";
import { copyData } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { plainLine } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Approvals } from "../../services/plugins/approvals.js";
import { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";
import type { Chat } from "../../services/turns/chat.js";
import { Turns } from "../../services/turns/turns.js";
import { AUTHORIZED, type Command, type CommandCall, type CommandReply, notAllowed, saying } from "./command.js";

export type HostCommandNeeds =
  AgentRuntimes | Approvals | HostConfig | InternalHooks | SessionEnds | Sessions | SessionStore | Turns;

export type HostCommand = Command & CommandInfo;

type Reply = Effect.Effect<CommandReply, Problem>;

const authorized =
  (run: Command["run"]): Command["run"] =>
  (call) =>
    call.standing.isAuthorized ? run(call) : Effect.fail(notAllowed(call, AUTHORIZED));

const sourceOf = ({ message }: CommandCall) => ({ commandSource: channelOf(message), senderId: message.sender?.id });

/** The commands that the host answers itself. */
export const makeHostCommands = (
  chat: Pick<Chat["Type"], "commands" | "stop">,
): Effect.Effect<ReadonlyArray<HostCommand>, never, HostCommandNeeds> =>
  Effect.gen(function* () {
    const approvals = yield* Approvals;
    const config = yield* HostConfig;
    const ends = yield* SessionEnds;
    const hooks = yield* InternalHooks;
    const runtimes = yield* AgentRuntimes;
    const sessions = yield* Sessions;
    const store = yield* SessionStore;
    const turns = yield* Turns;

    const renew = Effect.fnUntraced(function* (reason: "new" | "reset", call: CommandCall) {
      const { agentId, sessionKey } = call.accepted;
      if (!call.standing.mayReset) {
        const lacksScope = call.message.sender?.scopes && !call.standing.holds("operator.admin");
        return yield* Effect.fail(notAllowed(call, lacksScope ? "the scope operator.admin" : AUTHORIZED));
      }
      // Listeners come first, so that one can still read the transcript that is about to go.
      const entry = yield* store.get(sessionKey);
      const context = {
        ...sourceOf(call),
        agentId,
        sessionEntry: copyData(entry),
        previousSessionEntry: copyData(entry),
        workspaceDir: config.foldersOf(agentId).workspaceDir,
        cfg: config.current(),
      };
      const { messages } = yield* hooks.send(`command:${reason}`, context, sessionKey);
      yield* ends.reset({ agentId, sessionKey }, reason);
      if (call.args) return { ...saying(...messages), followUp: call.args };
      return saying(...messages, reason === "new" ? "A new session has begun." : "The session has been reset.");
    });

    const stop = Effect.fnUntraced(function* (call: CommandCall) {
      const { sessionKey } = call.accepted;
      const { length } = yield* chat.stop({ sessionKey });
      if (hooks.has("command:stop")) {
        const entry = yield* Effect.orElseSucceed(store.get(sessionKey), () => undefined);
        const context = { ...sourceOf(call), sessionEntry: copyData(entry), sessionId: entry?.sessionId };
        yield* hooks.send("command:stop", context, sessionKey);
      }
      return saying(length === 0 ? "Nothing is running." : length === 1 ? "Stopped." : `Stopped ${length} runs.`);
    });

    /** It is often the first message, and so begins the session whose history is to show it. */
    const help = ({ accepted, message }: CommandCall): Reply =>
      Effect.map(
        Effect.zipRight(Effect.ignore(sessions.ensure(accepted)), chat.commands(channelOf(message))),
        (commands) =>
          saying(commands.map(({ name, description }) => `/${name} - ${plainLine(description)}`).join("\n")),
      );

    const compact = ({ accepted, args }: CommandCall): Reply =>
      Effect.map(turns.compact(accepted, args || undefined), ({ compactedCount, tokensBefore, tokensAfter, notices }) =>
        saying(
          ...notices,
          compactedCount === 0
            ? "There is nothing to compact."
            : `Compacted ${compactedCount} messages${tokensAfter ? `, from about ${tokensBefore} tokens to ${tokensAfter}` : ""}.`,
        ),
      );

    const btw = ({ accepted, args, message }: CommandCall): Reply =>
      args === ""
        ? Effect.succeed(saying("Ask a side question with /btw <question>."))
        : Effect.map(runtimes.askAside({ ...message, ...accepted, message: args }), saying);

    const approve = Effect.fnUntraced(function* (call: CommandCall) {
      if (!mayApprove(call.standing)) {
        const needs = call.message.sender?.scopes ? "the scope operator.approvals" : "the owner";
        return yield* Effect.fail(notAllowed(call, needs));
      }
      if (call.args === "") {
        const waiting = (yield* approvals.list).filter(
          ({ request }) => request.sessionKey === call.accepted.sessionKey,
        );
        return waiting.length > 0 ? saying(...waiting.map(approvalNotice)) : saying("Nothing waits for approval.");
      }
      const { id, decision } = yield* readAnswer(call.args);
      yield* approvals.resolve(id, decision, call.message.sender?.id ?? channelOf(call.message));
      return saying(`${id}: ${decision}.`);
    });

    return [
      { name: "help", description: "List the commands.", acceptsArgs: false, run: authorized(help) },
      { name: "commands", description: "The same as /help.", acceptsArgs: false, run: authorized(help) },
      {
        name: "new",
        description: "Begin a new session. Any text after it is the first message.",
        acceptsArgs: true,
        order: "renewing",
        run: (call) => renew("new", call),
      },
      {
        name: "reset",
        description: "Clear the session, as /new does.",
        acceptsArgs: true,
        order: "renewing",
        run: (call) => renew("reset", call),
      },
      {
        name: "stop",
        description: "Stop what is running in this session.",
        acceptsArgs: false,
        order: "urgent",
        run: authorized(stop),
      },
      {
        name: "compact",
        description: "Summarise the conversation. Any text after it says what to keep.",
        acceptsArgs: true,
        run: authorized(compact),
      },
      {
        name: "btw",
        description: "Ask a side question. Neither it nor the answer is kept.",
        acceptsArgs: true,
        leavesNoTrace: true,
        run: authorized(btw),
      },
      {
        name: "approve",
        description: "Answer a request for approval: /approve <id> <decision>. Alone, it lists them.",
        acceptsArgs: true,
        order: "urgent",
        run: authorized(approve),
      },
    ];
  });
