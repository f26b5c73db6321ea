import * as Effect from "effect/Effect";
import { type Abridged, StreamedTexts } from "../../domain/gateway/abridging.js";
import { type Audience, type GatewayEvent, reaches, type Subscriber } from "../../domain/gateway/events.js";
import { RunEnds } from "../../domain/gateway/run-ends.js";
import type { Topic } from "../../domain/replicas/topic.js";
import type { GatewayEvents } from "../../services/gateway/gateway-events.js";
import type { Replicas } from "../../services/host/replicas.js";
import { inStep, makeBoard, type Postings } from "../replicas/board.js";

type Member = Omit<Subscriber, "send">;

const CLIENTS: Topic<Postings<Member>> = "events.clients";
const EVENT: Topic<
  Abridged & Omit<Audience, "connIds"> & { readonly connIds?: ReadonlyArray<string>; readonly count: number }
> = "events.event";

/** The events of `here`, between replicas. Each knows the others' clients, and sends only what one of them would hear. */
export const shareEvents = Effect.fnUntraced(function* (here: GatewayEvents["Type"], replicas: Replicas["Type"]) {
  const clients = new Map<string, Subscriber & { readonly onGap: () => void }>();
  const received = new Map<string, StreamedTexts>();
  const ends = new RunEnds();
  /** Only clients are spared these: a plain subscriber has not heard the other replica. */
  const repeats = new WeakSet<GatewayEvent>();
  let sent = new StreamedTexts();
  let serial = 0;
  let told = 0;
  /** The number of each replica's last event. The link may drop some even while it is up. */
  const counts = new Map<string, number>();

  const onceInStep = (then: () => void): void => Effect.runFork(inStep(replicas)).addObserver(then);
  const memberOf = ({ connId, scopes, caps }: Member): Member => ({ connId, scopes, caps });

  replicas.hear(EVENT, ({ count, scope, caps, connIds, ...abridged }, from) => {
    if (count > (counts.get(from) ?? count) + 1) for (const { onGap } of [...clients.values()]) onGap();
    if (replicas.others().includes(from)) counts.set(from, count);
    const texts = received.get(from) ?? new StreamedTexts();
    if (replicas.others().includes(from)) received.set(from, texts);
    const whole = texts.restore(abridged);
    if (!whole) return;
    const event: GatewayEvent = { ...whole, scope, caps, connIds: connIds && new Set(connIds) };
    if (ends.isRepeat(event)) return;
    for (const client of clients.values()) if (reaches(event, client)) client.send(event);
  });
  replicas.watch((change) => {
    if (change.type === "left") for (const kept of [received, counts]) kept.delete(change.id);
    if (change.type !== "back") return;
    // Not before the others know of them again, or they would miss more after they have read afresh.
    const deprived = [...clients.values()];
    onceInStep(() => {
      for (const { onGap } of deprived) onGap();
    });
  });
  const board = yield* makeBoard(replicas, CLIENTS, {
    own: () => [...clients].map(([key, client]) => [key, memberOf(client)]),
    // The client's replica may be too new to have the starts of the answers that are under way.
    onPosted: () => {
      sent = new StreamedTexts();
    },
  });
  const isHeardElsewhere = (audience: Audience): boolean => board.items().some((member) => reaches(audience, member));

  return {
    ...here,
    inStep: inStep(replicas),
    hasAudience: (audience) => here.hasAudience(audience) || isHeardElsewhere(audience),
    publish: (event) => {
      const { scope, caps, connIds } = event;
      if (isHeardElsewhere(event))
        replicas.tell(EVENT, { ...sent.abridge(event), count: ++told, scope, caps, connIds: connIds && [...connIds] });
      if (ends.isRepeat(event)) repeats.add(event);
      here.publish(event);
    },
    attach: ({ greet, ...given }) => {
      const key = String(++serial);
      // The greeting promises that no event is missed, so it waits until the other replicas know of the client.
      let held: Array<() => void> | undefined = [greet];
      const inTurn = (tell: () => void): void => void (held ? held.push(tell) : clients.has(key) && tell());
      const send: Subscriber["send"] = (event) => void (repeats.has(event) || inTurn(() => given.send(event)));
      const client = { ...given, send, onGap: () => inTurn(given.onGap) };
      const unsubscribe = here.subscribe(client);
      clients.set(key, client);
      board.post(key, memberOf(client));
      onceInStep(() => {
        const due = held ?? [];
        held = undefined;
        due.forEach(inTurn);
      });
      return () => {
        if (clients.delete(key)) board.post(key, null);
        unsubscribe();
      };
    },
  } satisfies GatewayEvents["Type"];
});
