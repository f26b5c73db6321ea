// What several checks read from a history and from the store.

export const ofType = (events, type) => events.filter((event) => event.type === type);

export const acknowledged = (events, step) =>
  events.filter((event) => event.type === "call" && event.step === step && event.outcome === "ok");

export const kindOf = (id) => id.split("-")[0];

/** Only a recurring job says the same thing more than once. */
export const recurs = (id) => kindOf(id) === "every";

export const groupedBy = (items, keyOf) => {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
};

export const repeated = (names) =>
  [...groupedBy(names, (name) => name)].filter(([, all]) => all.length > 1).map(([name]) => name);

export const linesOf = ({ sessions }, kind) =>
  sessions.flatMap(({ key, lines }) =>
    lines.filter((line) => line.kind === kind).map((line) => ({ ...line, session: key })),
  );

/** The pairs of spans that share more than an instant, the one that began first in front. */
export const overlaps = (spans) => {
  let open = [];
  return spans
    .toSorted((a, b) => a.from - b.from)
    .flatMap((span) => {
      const earlier = open.filter(({ to }) => to > span.from);
      open = [...earlier, span];
      return earlier.filter(({ from }) => from < span.to).map((other) => [other, span]);
    });
};

/** When each process was killed, or else exited. */
export const endsOf = (events) =>
  new Map([...ofType(events, "exit"), ...ofType(events, "kill")].map(({ life, at }) => [life, at]));

/** The faults of one type that were under way at some time in a span, or had ended within `graceMs` before it. */
export const during = (faults, { from, to }, graceMs = 0) =>
  faults.filter((fault) => fault.at <= to && from <= (fault.to ?? Infinity) + graceMs);

/** A pause this long may have cost a replica its claims. */
export const longPauses = (events) => ofType(events, "pause").filter(({ at, to }) => to - at > 2000);
