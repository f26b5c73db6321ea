import * as Context from "effect/Context";
import type { AgentEvent } from "../../domain/turns/events.js";

export interface AgentEventsService {
  /** The events of a run that has started get its session's ids. @internal */
  readonly emit: (event: Omit<AgentEvent, "seq" | "ts">) => void;
  /** A listener must not throw, block or change the event. It gives the way to unsubscribe. */
  readonly subscribe: (listener: (event: AgentEvent) => void) => () => void;
}

/** Carries runs' events to listeners, synchronously. It keeps none, and sanitises nothing: each listener does. */
export class AgentEvents extends Context.Tag("chela/AgentEvents")<AgentEvents, AgentEventsService>() {}
