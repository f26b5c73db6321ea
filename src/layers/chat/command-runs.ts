import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import * as FiberSet from "effect/FiberSet";
import type * as Scope from "effect/Scope";
import type { ChatResult } from "../../domain/chat/message.js";
import { spokenText } from "../../domain/chat/wire.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { StorageError, Write } from "../../domain/storage/records.js";
import { application } from "../../domain/tools/application.js";
import { hostReply, NO_USAGE } from "../../domain/turns/messages.js";
import { type Accepted, TurnError } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Turns } from "../../services/turns/turns.js";
import { problemIn } from "../bridge/problem-in.js";
import type { Command, CommandCall } from "./command.js";

const RECEIPTS = "chat/commands";
const RECEIPT_TERM_MS = 24 * 60 * 60_000;

/** Among replicas, the commands that have a receipt and no result yet, each with the id of its replica. */
export const RUNNING = "chat/running";

const MAX_UNDER_WAY = 1_000;

const ABORTED: Problem = { code: "turn_aborted", message: "The command was aborted.", fix: "Send it again." };

const INTERRUPTED: Problem = {
  code: "turn_interrupted",
  message: "The host died during this command.",
  fix: "See whether it took effect before you send it again.",
};

/** A turn that follows stores its own messages, and a sender who was refused may write nothing. */
const isForHistory = ({ stopReason, status, error }: ChatResult): boolean =>
  stopReason === "command" && status !== "aborted" && error?.code !== "chat_command_refused";

interface CommandRun {
  readonly accepted: Accepted;
  readonly command: Command;
  readonly result: Deferred.Deferred<ChatResult>;
  readonly stop: (why?: Problem) => void;
}

/** The commands under way. Each ends in a result, which includes that of the turn that it hands on to. */
export interface CommandRuns {
  readonly active: ReadonlyMap<string, CommandRun>;
  readonly launch: (command: Command, call: CommandCall) => Effect.Effect<CommandRun, TurnError>;
  /** It keeps a receipt for a day, and gives false if the run's id has one already. */
  readonly launchOnce: (command: Command, call: CommandCall) => Effect.Effect<boolean, StorageError | TurnError>;
  /** Ends once no receipt is being stored for the id, so that a command which has one is `active` or over. */
  readonly launched: (runId: string | undefined) => Effect.Effect<void>;
  readonly receipt: (runId: string) => Effect.Effect<ChatResult | undefined, StorageError>;
  /** Ends once the commands that are renewing the session just now have done so. */
  readonly renewed: (sessionKey: string) => Effect.Effect<void>;
}

/** A command's place among its session's messages. */
interface Place {
  /** Ends when it may run. */
  readonly earlier: Effect.Effect<void>;
  /** Lets the later ones go on. */
  readonly leave: () => void;
}

export type CommandRunNeeds = Activity | Replicas | Reporter | SessionStore | Storage | Turns;

export const makeCommandRuns = (
  announce: (result: ChatResult) => void,
): Effect.Effect<CommandRuns, never, CommandRunNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const replicas = yield* Replicas;
    const reporter = yield* Reporter;
    const storage = yield* Storage;
    const store = yield* SessionStore;
    const turns = yield* Turns;
    const clock = yield* Effect.clock;
    const fibers = yield* FiberSet.make();
    const active = new Map<string, CommandRun>();
    const launching = new Set<{ readonly runId: string; readonly done: Effect.Latch }>();
    const renewals = new Map<string, Deferred.Deferred<void>>();

    const resultOf = (command: Command, call: CommandCall, said: ReadonlyArray<ReplyPayload>, error?: Problem) => {
      const { acceptedAt: startedAt, ...ids } = call.accepted;
      const status = !error ? "ok" : error.code === "turn_aborted" ? "aborted" : "error";
      const complaint = error && status === "error" ? [{ text: `${error.message} ${error.fix}`, isError: true }] : [];
      const payloads = [...said, ...complaint];
      const texts = payloads.map(({ text }) => text).filter(isText);
      return {
        ...ids,
        command: command.name,
        status,
        text: texts.join("\n\n"),
        payloads,
        stopReason: "command",
        ...(error && { error: problemOf(error) }),
        usage: NO_USAGE,
        toolSummary: { calls: 0, failures: 0, tools: [] },
        startedAt,
        endedAt: clock.unsafeCurrentTimeMillis(),
      } satisfies ChatResult;
    };

    const crashed = (defect: string): Problem => {
      reporter.log({ level: "error", source: "chat", message: `A command failed: ${defect}` });
      return { code: "turn_failed", message: "The host failed during the command.", fix: "See the host's log." };
    };

    const keep = (value: ChatResult, stage: "begun" | "ended") => {
      const [key, expiresAtMs] = [value.runId, value.endedAt + RECEIPT_TERM_MS];
      const isBegun = stage === "begun";
      const receipt: Write = {
        op: "put",
        space: RECEIPTS,
        key,
        value,
        expiresAtMs,
        ifRevision: isBegun ? null : undefined,
      };
      const mark: Write = isBegun
        ? { op: "put", space: RUNNING, key, value: replicas.id(), expiresAtMs }
        : { op: "delete", space: RUNNING, key };
      return storage.commit(replicas.isShared ? [receipt, mark] : [receipt]);
    };

    /** The receipt says that the host died, until the true result takes its place. A full disk must not keep `/stop` out. */
    const claim = (command: Command, call: CommandCall): Effect.Effect<boolean, StorageError> => {
      const kept = keep(resultOf(command, call, [], INTERRUPTED), "begun");
      return command.order === "urgent" ? Effect.orElseSucceed(kept, () => true) : kept;
    };

    /** A command has taken effect, whether or not that can be stored. */
    const orReport = (write: Effect.Effect<unknown, StorageError>): Effect.Effect<void> =>
      Effect.catchAll(write, (problem) =>
        Effect.sync(() => reporter.incident({ ...problemOf(problem), level: "error" })),
      );

    /** Puts a command and its reply in the session's history, if there is such a session. */
    const record = ({ accepted, message }: CommandCall, payloads: ReadonlyArray<ReplyPayload>): Effect.Effect<void> => {
      const reply = spokenText({ payloads });
      const asides = [
        { role: "user", content: [{ type: "text", text: message.message }], timestamp: accepted.acceptedAt },
        ...(reply ? [hostReply(reply, clock.unsafeCurrentTimeMillis())] : []),
      ];
      return orReport(store.update(accepted.sessionKey, (entry) => entry && { entry, asides }));
    };

    const renewed: CommandRuns["renewed"] = (sessionKey) => renewals.get(sessionKey) ?? Effect.void;

    /** Makes the session's later messages wait, and gives the way to let them go on. */
    const beginRenewal = (sessionKey: string): (() => void) => {
      const done = Deferred.unsafeMake<void>(FiberId.none);
      renewals.set(sessionKey, done);
      return () => {
        if (renewals.get(sessionKey) === done) renewals.delete(sessionKey);
        Deferred.unsafeDone(done, Exit.void);
      };
    };

    const play = Effect.fnUntraced(function* (
      command: Command,
      call: CommandCall,
      stopped: Effect.Effect<never, Problem>,
      onQueued: () => void,
    ) {
      // The acknowledgement goes out first.
      yield* Effect.yieldNow();
      const { payloads, followUp } = yield* Effect.raceFirst(command.run(call), stopped);
      if (followUp === undefined) return resultOf(command, call, payloads);
      if (payloads.length > 0) yield* record(call, payloads);
      const { runId } = call.accepted;
      const { sender: _sender, ...request } = call.message;
      yield* turns.submit({ ...request, message: followUp });
      onQueued();
      const abortWhenStopped = Effect.catchAll(stopped, () => Effect.zipRight(turns.abort({ runId }), Effect.never));
      const turn = yield* Effect.raceFirst(turns.wait(runId), abortWhenStopped);
      if (!turn) return resultOf(command, call, payloads, INTERRUPTED);
      return { ...turn, command: command.name, payloads: [...payloads, ...turn.payloads] };
    });

    const takePlace = ({ order }: Command, { sessionKey }: Accepted): Effect.Effect<Place, TurnError> => {
      if (order === "urgent") return Effect.succeed({ earlier: Effect.void, leave: () => {} });
      if (active.size >= MAX_UNDER_WAY) {
        const message = `The host has ${MAX_UNDER_WAY} commands under way.`;
        return new TurnError({ code: "turn_queue_full", message, fix: "Wait for some to end." });
      }
      const earlier = renewed(sessionKey);
      return Effect.succeed({ earlier, leave: order === "renewing" ? beginRenewal(sessionKey) : () => {} });
    };

    const start = Effect.fnUntraced(function* (command: Command, call: CommandCall, place: Place, isKept: boolean) {
      const { accepted } = call;
      const stopped = Deferred.unsafeMake<never, Problem>(FiberId.none);
      const stop = (why: Problem = ABORTED): void => Deferred.unsafeDone(stopped, Exit.fail(why));
      const run = { accepted, command, stop, result: Deferred.unsafeMake<ChatResult>(FiberId.none) };
      const release = activity.hold("request", application.generation, stop);
      active.set(accepted.runId, run);
      const settle = (result: ChatResult): void => {
        place.leave();
        active.delete(accepted.runId);
        announce(result);
        Deferred.unsafeDone(run.result, Exit.succeed(result));
        release();
      };
      const work = Effect.zipRight(place.earlier, play(command, call, stopped, place.leave)).pipe(
        Effect.interruptible,
        Effect.catchAllCause((cause) => Effect.succeed(resultOf(command, call, [], problemIn(cause, crashed)))),
        Effect.tap((result) =>
          isForHistory(result) && !command.leavesNoTrace ? record(call, result.payloads) : Effect.void,
        ),
        Effect.tap((result) => (isKept ? orReport(keep(result, "ended")) : Effect.void)),
        Effect.map(settle),
        Effect.uninterruptible,
      );
      yield* FiberSet.run(fibers, work);
      return run;
    });

    return {
      active,
      launch: Effect.fnUntraced(function* (command, call) {
        return yield* start(command, call, yield* takePlace(command, call.accepted), false);
      }, Effect.uninterruptible),
      launchOnce: Effect.fnUntraced(function* (command, call) {
        const place = yield* takePlace(command, call.accepted);
        const giveUp = Effect.andThen(place.earlier, place.leave);
        const attempt = { runId: call.accepted.runId, done: Effect.unsafeMakeLatch() };
        launching.add(attempt);
        const end = Effect.zipRight(
          Effect.sync(() => launching.delete(attempt)),
          attempt.done.open,
        );
        return yield* claim(command, call).pipe(
          Effect.tap((isNew) => (isNew ? start(command, call, place, true) : Effect.void)),
          Effect.ensuring(end),
          Effect.tapBoth({ onFailure: () => giveUp, onSuccess: (isNew) => (isNew ? Effect.void : giveUp) }),
        );
      }, Effect.uninterruptible),
      launched: (id) =>
        Effect.forEach(
          [...launching].filter(({ runId }) => runId === id),
          ({ done }) => done.await,
          { discard: true },
        ),
      renewed,
      receipt: (runId) => Effect.map(storage.get(RECEIPTS, runId), (found) => found?.value as ChatResult | undefined),
    };
  });
