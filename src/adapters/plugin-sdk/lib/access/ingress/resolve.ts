import { uniqueStrings } from "../../coerce/lists.js";
import { parseAccessGroupAllowFromEntry } from "../access-groups.js";
import {
  normalizeAllowFromList,
  readStoreAllowFromForDmPolicy,
  resolveEffectiveAllowFromLists,
  resolveGroupAllowFromSources,
} from "../sources.js";
import type { AccessDecision } from "../types.js";
import { type ChannelIngressDecision, decide, type Facts } from "./gates.js";
import { entriesOf, type Subject, strengthOf, strongestOf, subjectOf, weakerOf } from "./identity.js";
import type { ResolveChannelMessageIngressParams as Params } from "./input.js";
import { type List, listReader, membershipsOf, redacted } from "./lists.js";
import { type ChannelIngressRouteDescriptor, factsOf, type RouteGateFacts } from "./routes.js";

const approvalsOf = (params: Params): Promise<string[]> => {
  const { channelId, accountId, readStoreAllowFrom: read } = params;
  const { dmPolicy } = params.policy;
  return readStoreAllowFromForDmPolicy({
    provider: channelId,
    accountId,
    dmPolicy,
    shouldRead: params.conversation.kind === "direct" && Boolean(read || params.useDefaultPairingStore),
    readStore: read && (async () => normalizeAllowFromList(await read({ channelId, accountId, dmPolicy }))),
  });
};

const eventOf = ({ event: { originSubject, ...event } }: Params, subject: Subject): Facts["event"] => {
  const strengths = (originSubject?.identifiers ?? []).flatMap((origin) =>
    subject.identifiers
      .filter(
        ({ opaqueId, kind, value }) => opaqueId === origin.opaqueId && kind === origin.kind && value === origin.value,
      )
      .map((own) => weakerOf(strengthOf(own), strengthOf(origin))),
  );
  return {
    ...event,
    hasOriginSubject: Boolean(originSubject),
    originSubjectMatched: strengths.length > 0,
    originSubjectAuthentication: strongestOf(strengths),
  };
};

/** The list's lines as the channel writes them, for a plugin that shows them or matches them itself. */
const spelled = (params: Params, list: Params["allowFrom"]): string[] => {
  const lines = normalizeAllowFromList(list);
  const direct = lines.filter((line) => !parseAccessGroupAllowFromEntry(line));
  const values = direct.flatMap((line, index) => entriesOf(params.identity, line, index).map(({ value }) => value));
  return uniqueStrings([...lines.filter(parseAccessGroupAllowFromEntry), ...values]);
};

const commandLists = (params: Params, isGroup: boolean, dm: string[]) => {
  const { command, allowFrom, groupAllowFrom, policy } = params;
  const ownersInGroups = command?.groupOwnerAllowFrom === "none" ? [] : allowFrom;
  const owners = command?.commandOwnerAllowFrom ?? (isGroup ? ownersInGroups : dm);
  if (!isGroup && command?.directGroupAllowFrom !== "effective") return { owners, members: [] };
  const fallbackToAllowFrom =
    command?.commandGroupAllowFromFallbackToAllowFrom ?? policy.groupAllowFromFallbackToAllowFrom;
  return { owners, members: resolveGroupAllowFromSources({ allowFrom, groupAllowFrom, fallbackToAllowFrom }) };
};

const routeAccessOf = ({ graph }: ChannelIngressDecision, routes: ReadonlyArray<ChannelIngressRouteDescriptor>) => {
  const gate = graph.gates.find(({ phase, allowed }) => phase === "route" && !allowed);
  if (gate) {
    const reason = routes.find(({ id }) => gate.id === id || gate.id === `${id}:sender`)?.blockReason;
    return { allowed: false, reasonCode: gate.reasonCode, reason, gate };
  }
  const sender = graph.gates.find(({ phase, allowed }) => phase === "sender" && !allowed);
  const narrowing = routes.find(({ senderPolicy, blockReason }) => senderPolicy === "replace" && blockReason);
  if (sender && narrowing)
    return { allowed: false, reasonCode: sender.reasonCode, reason: narrowing.blockReason, gate: sender };
  const passed = graph.gates.find(({ phase }) => phase === "route");
  return { allowed: true, reasonCode: passed?.reasonCode, gate: passed };
};

/** The decision as each part of a channel asks about it. A gate that never ran has allowed nothing. */
const projectionsOf = (ingress: ChannelIngressDecision, { isGroup, policy, lists }: Facts) => {
  const [sender, command, activation] = ["sender", "command", "activation"].map((wanted) =>
    ingress.graph.gates.find(({ phase }) => phase === wanted),
  );
  const isEmpty = isGroup && lists.group.size === 0 && ingress.reasonCode === "route_sender_empty";
  const reasonCode = sender?.reasonCode ?? (isEmpty ? "group_policy_empty_allowlist" : ingress.reasonCode);
  const refusal = reasonCode === "dm_policy_pairing_required" ? "pairing" : "block";
  const decision: AccessDecision = sender?.allowed ? "allow" : refusal;
  const requested = policy.command !== undefined;
  return {
    senderAccess: { allowed: decision === "allow", decision, reasonCode, gate: sender },
    commandAccess: {
      requested,
      authorized: requested && command?.allowed === true,
      shouldBlockControlCommand: command?.effect === "block-command",
      reasonCode: command?.reasonCode ?? ingress.reasonCode,
      gate: command,
    },
    activationAccess: {
      ran: activation !== undefined,
      allowed: activation?.allowed === true,
      shouldSkip: activation?.effect === "skip",
      reasonCode: activation?.reasonCode ?? ingress.reasonCode,
      effectiveWasMentioned: activation?.activation.effectiveWasMentioned as boolean | undefined,
      shouldBypassMention: activation?.activation.shouldBypassMention as boolean | undefined,
      gate: activation,
    },
  };
};

const stateOf = (params: Params, { event, mentionFacts, routes, lists }: Facts) => ({
  channelId: params.channelId,
  accountId: params.accountId,
  conversationKind: params.conversation.kind,
  event,
  mentionFacts,
  routeFacts: routes.map(({ senders, senderAllowFrom, senderAllowFromSource, ...route }) => ({
    ...route,
    senderAllowlist: senders && redacted(senders),
  })),
  allowlists: {
    dm: redacted(lists.dm),
    pairingStore: redacted(lists.pairingStore),
    group: redacted(lists.group),
    commandOwner: redacted(lists.commandOwner),
    commandGroup: redacted(lists.commandGroup),
  },
});

/** Decides whether an event gets in. A list, group or store that cannot be read names nobody. */
export const resolveChannelMessageIngress = async (params: Params) => {
  const { policy, command, mentionFacts } = params;
  const allowFrom = normalizeAllowFromList(params.allowFrom);
  const groupAllowFrom = normalizeAllowFromList(params.groupAllowFrom);
  const isGroup = params.conversation.kind !== "direct";
  const subject = subjectOf(params.identity, params.subject);
  const descriptors = [params.route ?? []].flat();
  const routes = [...descriptors.flatMap(factsOf), ...(params.routeFacts ?? [])];
  const storeAllowFrom = await approvalsOf(params);
  const { effectiveAllowFrom: dm, effectiveGroupAllowFrom: group } = resolveEffectiveAllowFromLists({
    ...policy,
    allowFrom,
    groupAllowFrom,
    storeAllowFrom,
  });
  const { owners, members } = commandLists({ ...params, groupAllowFrom }, isGroup, dm);
  const mentioned = [dm, groupAllowFrom, owners, ...routes.map((route) => route.senderAllowFrom)];
  const read = listReader(params, subject, await membershipsOf(params, mentioned));
  const lists = {
    dm: read(allowFrom, "dm"),
    pairingStore: read(storeAllowFrom, "dm"),
    group: read(group, "group"),
    commandOwner: read(owners, "command"),
    commandGroup: read(members, "command"),
  };
  const sendersOf = ({ senderAllowFrom, senderAllowFromSource: source }: RouteGateFacts): List | undefined => {
    if (senderAllowFrom) return read(senderAllowFrom, "route");
    return source && read(source === "effective-dm" ? allowFrom : group, "route");
  };
  const facts: Facts = {
    isGroup,
    policy: { ...policy, command: command ?? policy.command },
    event: eventOf(params, subject),
    mentionFacts,
    routes: routes
      .toSorted((one, other) => one.precedence - other.precedence || one.id.localeCompare(other.id))
      .map((route) => ({ ...route, senders: sendersOf(route) })),
    lists,
  };
  const ingress = decide(facts);
  const { senderAccess, ...projections } = projectionsOf(ingress, facts);
  const member = String(params.accessGroupMatchedAllowFromEntry ?? params.subject.stableId ?? "").trim();
  const shown = (lines: string[], { groups }: List) =>
    groups.matched.length > 0 && member ? uniqueStrings([...lines, member]) : lines;
  const written = resolveEffectiveAllowFromLists({
    ...policy,
    allowFrom: spelled(params, allowFrom),
    groupAllowFrom: spelled(params, groupAllowFrom),
    storeAllowFrom: spelled(params, storeAllowFrom),
  });
  return {
    state: stateOf(params, facts),
    ingress,
    senderAccess: {
      ...senderAccess,
      effectiveAllowFrom: shown(written.effectiveAllowFrom, lists.dm),
      effectiveGroupAllowFrom: shown(written.effectiveGroupAllowFrom, lists.group),
      providerMissingFallbackApplied: params.providerMissingFallbackApplied ?? false,
    },
    routeAccess: routeAccessOf(ingress, descriptors),
    ...projections,
  };
};

export type ResolvedChannelMessageIngress = Awaited<ReturnType<typeof resolveChannelMessageIngress>>;
