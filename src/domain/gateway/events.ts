import type { OperatorScope } from "../contract/values.js";
import type { Problem } from "../diagnostics/diagnostic.js";

export interface GatewayEvent {
  readonly event: string;
  /** JSON. */
  readonly payload: unknown;
  /** What a client must hold to hear it. Without one, every client does. */
  readonly scope?: OperatorScope;
  /** The client must also have announced one of these. */
  readonly caps?: ReadonlyArray<string>;
  readonly connIds?: ReadonlySet<string>;
}

export interface Subscriber {
  readonly connId: string;
  readonly scopes: ReadonlyArray<string>;
  readonly caps: ReadonlyArray<string>;
  /** It hears this event alone, and is no audience for which others need be made. */
  readonly only?: string;
  /** It must not throw or block. */
  readonly send: (event: GatewayEvent) => void;
}

/** A gateway's client, which hears the events of all replicas. */
export interface EventClient extends Subscriber {
  /** Called once, before any event. None is missed from then on, unless `onGap` says so. */
  readonly greet: () => void;
  /** Its replica was cut off from the others for a while, so it should read again what it shows. */
  readonly onGap: () => void;
}

export const EVENTS_MISSED: Problem = {
  code: "events_missed",
  message: "The gateway was cut off from its database for a while, and may have missed the events of other replicas.",
  fix: "Subscribe again, and read afresh.",
};

export type Audience = Pick<GatewayEvent, "scope" | "caps" | "connIds">;

/** Admin implies every scope, and write implies read and talk. */
export const holdsScope = (held: ReadonlyArray<string>, needed: OperatorScope): boolean =>
  held.includes(needed) ||
  held.includes("operator.admin") ||
  ((needed === "operator.read" || needed === "operator.talk") && held.includes("operator.write"));

export const reaches = (
  { event, scope, caps, connIds }: Audience & { readonly event?: string },
  client: Omit<Subscriber, "send">,
): boolean =>
  (!client.only || client.only === event) &&
  (!scope || holdsScope(client.scopes, scope)) &&
  (!caps || caps.some((cap) => client.caps.includes(cap))) &&
  (!connIds || connIds.has(client.connId));

/** Who hears what a plugin's method broadcasts. Nobody, if the name is unknown or the host's own. */
export const scopeOfBroadcast = (event: string): OperatorScope | undefined => {
  if (event === "chat" || event === "agent") return "operator.read";
  return event.startsWith("plugin.") && !event.startsWith("plugin.approval.") ? "operator.write" : undefined;
};
