import type { OperatorScope } from "../contract/values.js";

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
  /** It must not throw or block. */
  readonly send: (event: GatewayEvent) => void;
}

/** Admin implies every scope, and write implies read and talk. */
export const holdsScope = (held: ReadonlyArray<string>, needed: OperatorScope): boolean =>
  held.includes(needed) ||
  held.includes("operator.admin") ||
  ((needed === "operator.read" || needed === "operator.talk") && held.includes("operator.write"));

export const reaches = (
  { scope, caps, connIds }: Pick<GatewayEvent, "scope" | "caps" | "connIds">,
  client: Omit<Subscriber, "send">,
): boolean =>
  (!scope || holdsScope(client.scopes, scope)) &&
  (!caps || caps.some((cap) => client.caps.includes(cap))) &&
  (!connIds || connIds.has(client.connId));

/** Who hears what a plugin's method broadcasts. Nobody, if the name is unknown or the host's own. */
export const scopeOfBroadcast = (event: string): OperatorScope | undefined => {
  if (event === "chat" || event === "agent") return "operator.read";
  return event.startsWith("plugin.") && !event.startsWith("plugin.approval.") ? "operator.write" : undefined;
};
