import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Topic } from "../../domain/replicas/topic.js";
import type { Claim, StorageError } from "../../domain/storage/records.js";
import type { Replicas } from "../../services/host/replicas.js";
import type { Storage } from "../../services/ports/storage.js";
import { Bells } from "./bells.js";

/** Each carries the claim's name. */
const JOINS: Topic<string, true> = "claims.joins";
const LEAVES: Topic<string> = "claims.leaves";
const FREED: Topic<string> = "claims.freed";

const POLL_MS = 1_000;
const JOIN_MS = 250;

/** This replica's name in a line. Its id may change while it waits. */
const SELF = "";

/**
 * Waits for claims in the order in which replicas asked, so that a busy one cannot keep a claim to itself. The lines are
 * hearsay, and only the claim keeps holders apart. A claim that nobody else wants costs no message. A host must not wait
 * twice at once for one name.
 */
export const makeLines = (
  storage: Storage["Type"],
  replicas: Replicas["Type"],
): ((name: string) => Effect.Effect<Claim, StorageError, Scope.Scope>) => {
  const lines = new Map<string, ReadonlyArray<string>>();
  const bells = new Bells(POLL_MS);

  const lineFor = (name: string): ReadonlyArray<string> => lines.get(name) ?? [];
  const setLine = (name: string, line: ReadonlyArray<string>): void =>
    void (line.length > 0 ? lines.set(name, line) : lines.delete(name));
  const join = (name: string, id: string): void => setLine(name, [...new Set([...lineFor(name), id])]);
  const leave = (name: string, id: string): void => {
    setLine(
      name,
      lineFor(name).filter((other) => other !== id),
    );
    bells.ring(name);
  };

  replicas.answer(JOINS, (name, from) =>
    Effect.as(
      Effect.sync(() => join(name, from)),
      true as const,
    ),
  );
  replicas.hear(LEAVES, leave);
  replicas.hear(FREED, (name) => bells.ring(name));
  replicas.watch((change) => {
    if (change.type === "left") for (const name of [...lines.keys()]) leave(name, change.id);
    if (change.type !== "joined") bells.ring();
  });

  const attempt = Effect.fnUntraced(function* (name: string, isOverdue: boolean) {
    while (true) {
      const [first = SELF] = lineFor(name);
      const claim = first === SELF || isOverdue ? yield* storage.claim(name) : undefined;
      // Those ahead have let it lie, so they may be gone.
      if (claim && isOverdue) setLine(name, lineFor(name).slice(lineFor(name).indexOf(SELF)));
      if (claim || lineFor(name).includes(SELF)) return claim;
      join(name, SELF);
      // Once the holder has answered, it will tell of its release.
      yield* replicas.ask(JOINS, name, { withinMs: JOIN_MS });
    }
  });

  return Effect.fnUntraced(function* (name) {
    let claim: Claim | undefined;
    // Added before the claim, so that it runs after the release.
    yield* Effect.addFinalizer(() => Effect.sync(() => claim && lines.has(name) && replicas.tell(FREED, name)));
    const stepOut = Effect.sync(() => {
      if (!lineFor(name).includes(SELF)) return;
      leave(name, SELF);
      replicas.tell(LEAVES, name);
    });
    claim = yield* Effect.ensuring(
      bells.until(name, (isOverdue) => attempt(name, isOverdue)),
      stepOut,
    );
    return claim;
  });
};
