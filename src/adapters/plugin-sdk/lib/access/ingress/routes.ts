import type { Entries } from "../types.js";

export interface RedactedIngressMatch {
  matched: boolean;
  matchedEntryIds: string[];
}

export interface RouteGateFacts {
  id: string;
  kind: "route" | "routeSender" | "membership" | "ownerAllowlist" | "nestedAllowlist";
  gate: "not-configured" | "matched" | "not-matched" | "disabled" | "lookup-failed";
  effect: "allow" | "block-dispatch" | "ignore";
  precedence: number;
  senderPolicy: "inherit" | "replace" | "deny-when-empty";
  senderAllowFrom?: Entries;
  senderAllowFromSource?: "effective-dm" | "effective-group";
  match?: RedactedIngressMatch;
}

/** The rule of a room, topic or server that the event is in. */
export interface ChannelIngressRouteDescriptor
  extends Partial<Pick<RouteGateFacts, "kind" | "precedence" | "senderPolicy" | "senderAllowFromSource">> {
  id: string;
  configured?: boolean;
  matched?: boolean;
  allowed?: boolean;
  enabled?: boolean;
  senderAllowFrom?: Entries | null;
  matchId?: string;
  blockReason?: string;
}

type Descriptor = ChannelIngressRouteDescriptor;

export const channelIngressRoutes = (...routes: Array<Descriptor | false | null | undefined>): Descriptor[] =>
  routes.filter((route): route is Descriptor => Boolean(route));

/** Nothing for a route that neither decides nor says anything of senders. */
export const factsOf = (route: Descriptor): RouteGateFacts[] => {
  if (route.configured === false) return [];
  const { id, kind = "route", precedence = 0, senderPolicy = "inherit", senderAllowFromSource, matchId } = route;
  const senderAllowFrom = route.senderAllowFrom ?? undefined;
  const matched = route.matched ?? route.allowed ?? route.enabled !== false;
  const match = { matched, matchedEntryIds: matched && matchId ? [matchId] : [] };
  const facts = { id, kind, precedence, senderPolicy, senderAllowFrom, senderAllowFromSource, match };
  if (route.enabled === false) return [{ ...facts, gate: "disabled", effect: "block-dispatch" }];
  if (route.allowed === false) return [{ ...facts, gate: "not-matched", effect: "block-dispatch" }];
  const allowing = { ...facts, gate: "matched", effect: "allow" } as const;
  if (route.allowed || senderPolicy === "deny-when-empty") return [allowing];
  return senderAllowFrom || senderAllowFromSource ? [{ ...allowing, kind: "routeSender" }] : [];
};
