import * as Effect from "effect/Effect";
import * as FiberSet from "effect/FiberSet";
import type * as Scope from "effect/Scope";
import type { ReplicaChange } from "../../domain/replicas/topic.js";
import type { LinkSignal, StoreLink } from "../../domain/storage/link.js";
import { messageOf } from "../../domain/text.js";
import { toJson } from "../../domain/tools/result.js";
import type { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { within } from "../bridge/deadline.js";

const ANSWER_MS = 5_000;

/** With `asks` it wants an answer, which has that number in `answers`. */
interface Envelope {
  readonly topic?: string;
  readonly asks?: number;
  readonly answers?: number;
  readonly payload?: unknown;
}

/** Topics, questions and the roll of replicas, over a store's link. */
export const makeExchange = (link: StoreLink): Effect.Effect<Replicas["Type"], never, Reporter | Scope.Scope> =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const fork = yield* FiberSet.makeRuntime();
    const listeners = new Map<string, (payload: never, from: string) => void>();
    const answerers = new Map<string, (payload: never, from: string) => Effect.Effect<unknown>>();
    const watchers = new Set<(change: ReplicaChange) => void>();
    /** For each open question, what takes a replica's answer, or the news that none will come. */
    const questions = new Map<number, (from: string, answer?: unknown) => void>();
    let serial = 0;
    let others = link.others();

    const complain = (thrown: unknown): void =>
      reporter.log({
        level: "error",
        source: "replicas",
        message: `A replica's news was not taken: ${messageOf(thrown)}`,
      });
    const guarded = (work: () => void): void => {
      try {
        work();
      } catch (thrown) {
        complain(thrown);
      }
    };
    const send = (envelope: Envelope, to?: string): void => {
      if (others.length > 0) link.send(toJson(envelope), to);
    };
    const announce = (change: ReplicaChange): void => {
      for (const watcher of [...watchers]) guarded(() => watcher(change));
    };

    const receive = (from: string, { topic = "", asks, answers, payload }: Envelope): void => {
      if (answers !== undefined) questions.get(answers)?.(from, payload);
      else if (asks === undefined) listeners.get(topic)?.(payload as never, from);
      else {
        Effect.suspend(() => answerers.get(topic)?.(payload as never, from) ?? Effect.void).pipe(
          Effect.catchAllDefect((defect) => Effect.sync(() => complain(defect))),
          Effect.map((answer) => send({ answers: asks, payload: answer }, from)),
          Effect.interruptible,
          fork,
        );
      }
    };
    const callRoll = (ids: ReadonlyArray<string>): void => {
      const before = others;
      others = ids;
      for (const id of before.filter((id) => !ids.includes(id))) {
        for (const take of [...questions.values()]) take(id);
        announce({ type: "left", id });
      }
      for (const id of ids.filter((id) => !before.includes(id))) announce({ type: "joined", id });
    };
    const onSignal = (signal: LinkSignal): void => {
      if (signal.type === "message") guarded(() => receive(signal.from, JSON.parse(signal.text)));
      else callRoll(link.others());
      if (signal.type === "down") announce({ type: "lost" });
      if (signal.type === "up") announce({ type: "back" });
    };
    yield* Effect.acquireRelease(
      Effect.sync(() => link.listen(onSignal)),
      (stop) => Effect.sync(stop),
    );

    return {
      isShared: true,
      id: link.id,
      others: () => others,
      isUp: link.isUp,
      tell: (topic, payload, to) => send({ topic, payload }, to),
      hear: (topic, listener) => void listeners.set(topic, listener),
      answer: (topic, answerer) => void answerers.set(topic, answerer),
      ask: (topic, payload, { to, withinMs = ANSWER_MS } = {}) =>
        Effect.suspend(() => {
          const awaited = new Set(others.filter((id) => to === undefined || id === to));
          const answers: never[] = [];
          if (awaited.size === 0) return Effect.succeed(answers);
          const asks = ++serial;
          const all = new Promise<void>((resolve) => {
            questions.set(asks, (from, answer) => {
              if (awaited.delete(from) && answer !== undefined) answers.push(answer as never);
              if (awaited.size === 0) resolve();
            });
          });
          send({ topic, asks, payload }, to);
          return within(
            withinMs,
            Effect.promise(() => all),
          ).pipe(Effect.ensuring(Effect.sync(() => questions.delete(asks))), Effect.as(answers));
        }),
      watch: (watcher) => {
        watchers.add(watcher);
        return () => void watchers.delete(watcher);
      },
    };
  });
