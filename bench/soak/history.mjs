import { setTimeout as sleep } from "node:timers/promises";

/** All that the runner does and sees, in the order in which it learns of it. Times are the machine's, in ms. */
export const newHistory = () => {
  const events = [];
  return {
    events,
    record: (type, fields) => {
      const event = { at: Date.now(), type, ...fields };
      events.push(event);
      return event;
    },
  };
};

/** The first answer of `look` that is truthy, or nothing once the time is up. */
export const until = async (look, withinMs, everyMs = 25) => {
  for (const end = Date.now() + withinMs; Date.now() < end; await sleep(everyMs)) {
    const found = await look();
    if (found) return found;
  }
};
