import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Topic } from "../../domain/replicas/topic.js";
import type { Replicas } from "../../services/host/replicas.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";

/** A replica that is slower than this holds up no client. */
const PROMPT_MS = 1_000;

/** How often each replica shows all its items, which mends what a lost message has left wrong. */
const REPOST_MS = 60_000;

/** It has no answerer: that the question was reached is all that counts. */
const IN_STEP: Topic<null> = "replicas.inStep";

/** For a question that a replica answers from memory. The limit is in real time, as the link's own are. */
export const askPromptly = <Payload, Answer>(
  replicas: Replicas["Type"],
  topic: Topic<Payload, Answer>,
  payload: Payload,
): Effect.Effect<ReadonlyArray<Answer>> =>
  Effect.withClock(replicas.ask(topic, payload, { withinMs: PROMPT_MS }), Clock.make());

/** Messages keep their order, so by its end each side has heard all that the other had told before. */
export const inStep = (replicas: Replicas["Type"]): Effect.Effect<void> =>
  Effect.asVoid(askPromptly(replicas, IN_STEP, null));

export interface Postings<Item> {
  /** `null` takes an item down. */
  readonly items: ReadonlyArray<readonly [key: string, item: Item | null]>;
  /** Any item that is not among them is gone. */
  readonly isAll?: true;
  readonly wantsAll?: true;
}

interface Board<Item> {
  /** Tells the others of a change to what `own` gives. */
  readonly post: (key: string, item: Item | null) => void;
  /** The other replicas' items. */
  readonly items: () => ReadonlyArray<Item>;
  readonly has: (key: string) => boolean;
}

interface Keeper<Item> {
  readonly own: () => Postings<Item>["items"];
  /** It may be called again for the same item. */
  readonly onPosted?: (item: Item, from: string) => void;
  /** It was taken down, or its replica is out of reach. */
  readonly onGone?: (item: Item) => void;
}

/** What each replica holds in memory, copied to all the others for as long as it is present. Reading it costs nothing. */
export const makeBoard = <Item>(
  replicas: Replicas["Type"],
  topic: Topic<Postings<Item>>,
  { own, onPosted, onGone }: Keeper<Item>,
): Effect.Effect<Board<Item>, never, Scope.Scope | Timekeeper> =>
  Effect.gen(function* () {
    const copies = new Map<string, Map<string, Item>>();

    const showAll = (to: string): void => {
      const items = own();
      if (items.length > 0) replicas.tell(topic, { items }, to);
    };
    const takeDown = (copy: Map<string, Item>, key: string): void => {
      const item = copy.get(key);
      if (copy.delete(key)) onGone?.(item as Item);
    };

    replicas.hear(topic, ({ items, isAll, wantsAll }, from) => {
      // The last words of one that has left would stay for good.
      if (!replicas.others().includes(from)) return;
      if (wantsAll) showAll(from);
      const copy = copies.get(from) ?? new Map<string, Item>();
      copies.set(from, copy);
      if (isAll) {
        const kept = new Map(items);
        for (const key of copy.keys()) if (!kept.has(key)) takeDown(copy, key);
      }
      for (const [key, item] of items) {
        if (item === null) takeDown(copy, key);
        else {
          copy.set(key, item);
          onPosted?.(item, from);
        }
      }
    });
    replicas.watch((change) => {
      if (change.type === "joined") showAll(change.id);
      if (change.type !== "left") return;
      const copy = copies.get(change.id) ?? new Map<string, Item>();
      copies.delete(change.id);
      for (const key of copy.keys()) takeDown(copy, key);
    });
    // What the others showed when this replica joined came before it listened.
    replicas.tell(topic, { items: own(), wantsAll: true });
    yield* inStep(replicas);
    const repost = Effect.sync(() => replicas.tell(topic, { items: own(), isAll: true }));
    const { idle } = yield* Timekeeper;
    yield* Effect.zipRight(idle(REPOST_MS), repost).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped);

    return {
      post: (key, item) => replicas.tell(topic, { items: [[key, item]] }),
      items: () => [...copies.values()].flatMap((copy) => [...copy.values()]),
      has: (key) => [...copies.values()].some((copy) => copy.has(key)),
    };
  });
