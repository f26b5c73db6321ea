import type { InternalHookEvent } from "../contract/hooks.js";
import type { Registration } from "../registrations/row.js";
import { isHookName } from "./table.js";

/** The events of `api.registerHook`, named `family:action`. */

/** The ones that are sent, and how long the host waits for all the listeners of each. */
export const internalEvents = {
  "gateway:startup": { waitMs: undefined },
  "gateway:shutdown": { waitMs: 5_000 },
  "gateway:pre-restart": { waitMs: 10_000 },
  "command:new": { waitMs: 30_000 },
  "command:reset": { waitMs: 30_000 },
  "command:stop": { waitMs: 30_000 },
  "session:compact:before": { waitMs: 30_000 },
  "session:compact:after": { waitMs: 30_000 },
  "session:patch": { waitMs: 30_000 },
  "agent:bootstrap": { waitMs: 30_000 },
  "message:received": { waitMs: 30_000 },
  "message:transcribed": { waitMs: 30_000 },
  "message:preprocessed": { waitMs: 30_000 },
  "message:sent": { waitMs: 30_000 },
} as const;

export type InternalEvent = keyof typeof internalEvents;

export const isInternalEvent = (name: string): name is InternalEvent => Object.hasOwn(internalEvents, name);

export const partsOf = (event: string): Pick<InternalHookEvent, "type" | "action"> => {
  const [type = "", ...action] = event.split(":");
  return { type, action: action.join(":") };
};

const hears = (listensTo: string, event: string): boolean => listensTo === event || listensTo === partsOf(event).type;

/** Nothing if a listener to these hears at least one event. */
export const whyUnheard = (events: ReadonlyArray<string>): string | undefined => {
  const names = events.map((name) => name.trim());
  if (names.some((name) => Object.keys(internalEvents).some((event) => hears(name, event)))) return undefined;
  if (names.some(isHookName)) return "this is a typed hook's name, which only api.on receives";
  return "no event has this name";
};

/** Listeners to the whole family come before those to the one event. */
export const listenersTo = (
  event: InternalEvent,
  all: ReadonlyArray<Registration<"registerHook">>,
): ReadonlyArray<Registration<"registerHook">> =>
  [partsOf(event).type, event].flatMap((wanted) =>
    all.filter(
      ({ args: [events, , options] }) =>
        options?.register !== false && [events].flat().some((name) => name.trim() === wanted),
    ),
  );
