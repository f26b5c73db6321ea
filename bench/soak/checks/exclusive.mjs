// What may have only one holder has only one.
import { messageOf } from "../marks.mjs";
import {
  acknowledged,
  during,
  endsOf,
  groupedBy,
  linesOf,
  longPauses,
  ofType,
  overlaps,
  recurs,
  repeated,
} from "./facts.mjs";

/** How long a replica that wakes from a pause may take to learn that it has lost its claims. */
const WAKING_MS = 2000;

/** In a transcript, all that follows a user's message, up to the next, is of one attempt at that message. */
export const transcriptsInOrder = (_events, { sessions }) =>
  sessions.flatMap(({ key, lines }) => {
    let turn = {};
    return lines.flatMap(({ kind, id, attempt }, position) => {
      if (kind === "said") turn = { id };
      if (!attempt) return [];
      turn.attempt ??= attempt;
      const belongs = attempt === turn.attempt && messageOf(attempt) === turn.id;
      return belongs ? [] : [`${key} has the ${kind} of ${attempt} at ${position}, inside the turn of ${turn.id}.`];
    });
  });

/**
 * As the model sees it, an attempt lasts from its first request to its last. Only a replica that was paused may ask
 * during another's turn, and its answer must then be absent from the store.
 */
export const turnsApart = (events, store) => {
  const answered = new Set(linesOf(store, "answer").map(({ attempt }) => attempt));
  const [ends, pauses] = [endsOf(events), longPauses(events)];
  const spans = [...groupedBy(ofType(events, "model"), ({ attempt }) => attempt).values()].map((requests) => {
    const { at: from, life } = requests[0];
    // The runner may read a request after its sender has been killed.
    return { ...requests[0], from, to: Math.min(requests.at(-1).at, ends.get(life) ?? Infinity) };
  });
  const isZombie = (span) =>
    !answered.has(span.attempt) && during(pauses, span, WAKING_MS).some(({ life }) => life === span.life);
  // Each run of an isolated job has a session of its own.
  const shared = spans.filter(({ id, session }) => !(recurs(id) && session.endsWith(id)));
  return [...groupedBy(shared, ({ session }) => session)].flatMap(([session, own]) =>
    overlaps(own)
      .filter((pair) => !pair.some(isZombie))
      .map(([a, b]) => `${session} had ${a.attempt} on ${a.life} and ${b.attempt} on ${b.life} at once.`),
  );
};

/** A lease that ends well was held throughout, so not even a pause excuses an overlap. */
export const leasesApart = (events) =>
  overlaps(acknowledged(events, "lease").map(({ id, life, answer }) => ({ id, life, ...answer }))).map(
    ([a, b]) => `${a.id} on ${a.life} and ${b.id} on ${b.life} held the lease at once.`,
  );

export const ownersOf = (events) => {
  const ends = endsOf(events);
  const stops = new Map(ofType(events, "disconnected").map(({ connection, at }) => [connection, at]));
  return ofType(events, "connected").map(({ life, connection, at }) => {
    return { life, from: at, to: stops.get(connection) ?? ends.get(life) ?? Infinity };
  });
};

/** A paused owner cannot let go, so it may overlap with the next until it has woken. */
export const oneOwner = (events) => {
  const pauses = longPauses(events);
  return overlaps(ownersOf(events))
    .filter(([a, b]) => {
      const [from, to] = [b.from, Math.min(a.to, b.to)];
      const covers = (pause) => pause.at <= from && to <= pause.to + WAKING_MS;
      return a.life === b.life || !pauses.some((pause) => [a.life, b.life].includes(pause.life) && covers(pause));
    })
    .map(([a, b]) => `${a.life} and ${b.life} both had the account for ${Math.min(a.to, b.to) - b.from} ms.`);
};

/** The cloud has the machines that the store calls ready, and no others. A key has one worker, and that one operation. */
export const workersAccounted = (events, { workers }) => {
  const calls = groupedBy(
    events.filter(({ type }) => type === "provision" || type === "destroy"),
    ({ leaseId }) => leaseId,
  );
  const isAlive = (leaseId) => calls.get(leaseId)?.at(-1).type === "provision";
  const byKey = new Map(workers.map((worker) => [worker.id, worker]));
  const known = new Set(workers.map(({ operationId }) => operationId));
  const [ends, outages, pauses] = [endsOf(events), ofType(events, "outage"), longPauses(events)];
  const wasCutOff = (first, next) => {
    const span = { from: first.at, to: next.at };
    const paused = during(pauses, span, WAKING_MS).some(({ life }) => life === first.life || life === next.life);
    return paused || ends.get(first.life) <= next.at || during(outages, span).length > 0;
  };
  return [
    ...[...calls.keys()].filter((id) => !known.has(id)).map((id) => `The store does not know the machine ${id}.`),
    ...repeated(workers.map(({ id }) => id)).map((id) => `${id} has two workers.`),
    ...workers
      .filter(({ state, operationId }) => (state === "ready") !== isAlive(operationId))
      .map(
        ({ id, state, operationId }) =>
          `${id} is ${state}, and its machine is ${isAlive(operationId) ? "alive" : "gone"}.`,
      ),
    ...acknowledged(events, "create")
      .filter(({ id, answer }) => byKey.get(id)?.workerId !== answer.id)
      .map(({ id, answer }) => `${id} was acknowledged as ${answer.id}, and is not stored so.`),
    ...acknowledged(events, "release")
      .filter(({ id }) => byKey.get(id)?.state !== "destroyed")
      .map(({ id }) => `${id} was released, and is not destroyed.`),
    ...[...calls].flatMap(([id, own]) =>
      ofType(own, "provision")
        .filter((next, index, all) => index > 0 && !wasCutOff(all[index - 1], next))
        .map(({ life }) => `${life} provisioned ${id} again, with no fault to call for it.`),
    ),
  ];
};
