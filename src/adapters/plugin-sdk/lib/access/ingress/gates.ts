/** The gates that an event passes, in order: routes, sender, command, event, mention. The first to refuse decides. */

import type { Open } from "../../../../../domain/contract/values.js";
import { resolveControlCommandGate } from "../../commands/gate.js";
import { allowedImplicitKinds, type InboundMentionFacts, resolveInboundMentionDecision } from "../mention-gate.js";
import type { AccessDecision } from "../types.js";
import { type IdentifierAuthentication, meetsIdentifierAuthentication } from "./identity.js";
import type { ChannelIngressEventInput, ChannelIngressPolicyInput } from "./input.js";
import { type Judged, joined, judge, type List, matchOf } from "./lists.js";
import type { RouteGateFacts } from "./routes.js";

export type IngressReasonCode =
  | ("allowed" | "route_blocked" | "route_sender_empty" | "sender_not_required")
  | `dm_policy_${"disabled" | "open" | "allowlisted" | "pairing_required" | "not_allowlisted"}`
  | `group_policy_${"disabled" | "open" | "allowed" | "empty_allowlist" | "not_allowlisted"}`
  | ("command_authorized" | "control_command_unauthorized" | "activation_allowed" | "activation_skipped")
  | `event_${"authorized" | "unauthorized" | "pairing_not_allowed"}`
  | `origin_subject_${"missing" | "not_matched"}`
  | `access_group_${"missing" | "unsupported" | "failed"}`
  | ("mutable_identifier_disabled" | "identifier_authentication_too_weak");

export type AccessGraphGate = Open<{
  id: string;
  phase: "route" | "sender" | "command" | "event" | "activation";
  kind: RouteGateFacts["kind"] | "dmSender" | "groupSender" | "command" | "event" | "mention";
  effect: "allow" | "block-dispatch" | "block-command" | "skip" | "ignore";
  allowed: boolean;
  reasonCode: IngressReasonCode;
}>;

export interface ChannelIngressDecision {
  admission: "dispatch" | "observe" | "skip" | "drop" | "pairing-required";
  decision: AccessDecision;
  decisiveGateId: string;
  reasonCode: IngressReasonCode;
  graph: { gates: AccessGraphGate[] };
}

export interface Facts {
  readonly isGroup: boolean;
  readonly policy: ChannelIngressPolicyInput;
  readonly event: Omit<ChannelIngressEventInput, "originSubject"> & {
    hasOriginSubject: boolean;
    originSubjectMatched: boolean;
    originSubjectAuthentication?: IdentifierAuthentication;
  };
  readonly mentionFacts?: InboundMentionFacts;
  readonly routes: ReadonlyArray<RouteGateFacts & { senders?: List }>;
  readonly lists: Record<"dm" | "pairingStore" | "group" | "commandOwner" | "commandGroup", List>;
}

const minimumOf = ({ policy }: Facts): IdentifierAuthentication =>
  policy.minIdentifierAuthentication ?? (policy.mutableIdentifierMatching === "enabled" ? "mutable" : "asserted");

const verdict = (allowed: boolean, reasonCode: IngressReasonCode) =>
  ({ effect: allowed ? "allow" : "block-dispatch", allowed, reasonCode }) as const;

const routeGates = ({ routes }: Facts): AccessGraphGate[] => {
  const gates = routes.map(({ id, kind, effect, match }): AccessGraphGate => {
    const allowed = effect !== "block-dispatch";
    return { id, phase: "route", kind, effect, allowed, reasonCode: allowed ? "allowed" : "route_blocked", match };
  });
  const empty = routes.find(
    ({ senderPolicy, gate, senders }) => senderPolicy === "deny-when-empty" && gate === "matched" && !senders?.size,
  );
  if (!empty) return gates;
  const refusal = verdict(false, "route_sender_empty");
  return [...gates, { id: `${empty.id}:sender`, phase: "route", kind: "routeSender", ...refusal, match: empty.match }];
};

/** Why a list that might have named the sender did not. */
const missOf = ({ groups }: Judged): IngressReasonCode | undefined => {
  const trouble = (["failed", "unsupported", "missing"] as const).find((kind) => groups[kind].length > 0);
  return trouble && `access_group_${trouble}`;
};

type Ruling = readonly [allowed: boolean, reason: IngressReasonCode, by: Judged];

const ruleOnDirect = (facts: Facts): Ruling => {
  const { dmPolicy } = facts.policy;
  const dm = judge(facts.lists.dm, minimumOf(facts));
  if (dmPolicy === "disabled") return [false, "dm_policy_disabled", dm];
  if (dmPolicy === "open" && dm.hasWildcard) return [true, "dm_policy_open", dm];
  if (dm.match.matched) return [true, "dm_policy_allowlisted", dm];
  if (dmPolicy === "open") return [false, "dm_policy_not_allowlisted", dm];
  if (dmPolicy !== "pairing") return [false, missOf(dm) ?? "dm_policy_not_allowlisted", dm];
  const approved = judge(facts.lists.pairingStore, minimumOf(facts));
  if (approved.match.matched) return [true, "dm_policy_allowlisted", approved];
  return [false, facts.event.mayPair ? "dm_policy_pairing_required" : "event_pairing_not_allowed", dm];
};

const ruleOnGroup = (facts: Facts): Ruling => {
  const { groupPolicy } = facts.policy;
  const list = facts.routes.reduce((soFar, { gate, senders, senderPolicy }) => {
    if (gate !== "matched" || !senders) return soFar;
    return senderPolicy === "inherit" ? joined(soFar, senders) : senders;
  }, facts.lists.group);
  const group = judge(list, minimumOf(facts));
  if (groupPolicy === "disabled") return [false, "group_policy_disabled", group];
  if (groupPolicy === "open") return [true, "group_policy_open", group];
  if (group.size === 0) return [false, "group_policy_empty_allowlist", group];
  if (group.match.matched) return [true, "group_policy_allowed", group];
  return [false, missOf(group) ?? "group_policy_not_allowlisted", group];
};

/** In these modes another gate, or the plugin itself, answers for the sender. */
const SENDERLESS = ["command", "origin-subject", "route-only", "none"];

const senderGate = (facts: Facts): AccessGraphGate => {
  const { isGroup, policy } = facts;
  const [allowed, reason, list] = isGroup ? ruleOnGroup(facts) : ruleOnDirect(facts);
  const isWaived = !allowed && SENDERLESS.includes(facts.event.authMode);
  const reasonCode = isWaived ? "sender_not_required" : reason;
  return {
    id: isGroup ? "sender:group" : "sender:dm",
    phase: "sender",
    kind: isGroup ? "groupSender" : "dmSender",
    ...(isWaived ? { effect: "ignore", allowed: true, reasonCode } : verdict(allowed, reasonCode)),
    match: list.match,
    sender: { policy: isGroup ? policy.groupPolicy : policy.dmPolicy },
    allowlist: {
      configured: list.size > 0,
      ...list.match,
      reasonCode,
      invalidEntryCount: 0,
      disabledEntryCount: list.weakEntries,
      accessGroups: list.groups,
    },
    identifierAuthentication: list.identifierAuthentication,
  };
};

const commandGate = (facts: Facts): AccessGraphGate => {
  const gate = { id: "command", phase: "command", kind: "command", ...verdict(true, "command_authorized") } as const;
  const { command } = facts.policy;
  if (!command) return gate;
  const { useAccessGroups = true, allowTextCommands, modeWhenAccessGroupsOff } = command;
  const lists = [facts.lists.commandOwner, facts.lists.commandGroup].map((list) => judge(list, minimumOf(facts)));
  const { commandAuthorized, shouldBlock } = resolveControlCommandGate({
    ...command,
    useAccessGroups,
    authorizers: lists.map(({ size, match }) => ({ configured: size > 0, allowed: match.matched })),
  });
  return {
    ...gate,
    allowed: commandAuthorized,
    ...(shouldBlock && { effect: "block-command", reasonCode: "control_command_unauthorized" }),
    match: matchOf(lists.flatMap(({ hits }) => hits)),
    identifierAuthentication: {
      evaluated: lists.some((list) => list.identifierAuthentication.evaluated),
      affectedMatch: lists.some((list) => list.identifierAuthentication.affectedMatch),
    },
    command: { useAccessGroups, allowTextCommands, modeWhenAccessGroupsOff, shouldBlockControlCommand: shouldBlock },
  };
};

const eventGate = (facts: Facts, command: AccessGraphGate): AccessGraphGate => {
  const { event } = facts;
  const gate = (allowed: boolean, refusal: IngressReasonCode) =>
    ({
      id: "event",
      phase: "event",
      kind: "event",
      ...verdict(allowed, allowed ? "event_authorized" : refusal),
      event,
    }) as const;
  if (event.authMode !== "origin-subject")
    return gate(event.authMode !== "command" || command.allowed, "event_unauthorized");
  if (!event.hasOriginSubject) return gate(false, "origin_subject_missing");
  const strength = event.originSubjectAuthentication;
  const allowed = strength !== undefined && meetsIdentifierAuthentication(strength, minimumOf(facts));
  const evaluated = event.originSubjectMatched;
  return {
    ...gate(allowed, "origin_subject_not_matched"),
    identifierAuthentication: { evaluated, affectedMatch: evaluated && !allowed },
  };
};

const activationGate = ({ policy, mentionFacts, isGroup }: Facts, commandAuthorized: boolean): AccessGraphGate => {
  const { activation, command } = policy;
  const hasControlCommand = command?.hasControlCommand ?? false;
  const decided =
    activation &&
    mentionFacts &&
    resolveInboundMentionDecision({
      facts: mentionFacts,
      policy: { ...activation, isGroup, hasControlCommand, commandAuthorized },
    });
  const shouldSkip = decided?.shouldSkip ?? false;
  return {
    id: "activation",
    phase: "activation",
    kind: "mention",
    effect: shouldSkip ? "skip" : "allow",
    allowed: !shouldSkip,
    reasonCode: shouldSkip ? "activation_skipped" : "activation_allowed",
    activation: {
      hasMentionFacts: mentionFacts !== undefined,
      requireMention: activation?.requireMention ?? false,
      allowTextCommands: activation?.allowTextCommands ?? false,
      allowedImplicitMentionKinds: activation && allowedImplicitKinds(activation),
      order: activation?.order,
      shouldSkip,
      ...mentionFacts,
      effectiveWasMentioned:
        decided?.effectiveWasMentioned ??
        (mentionFacts && (mentionFacts.wasMentioned || Boolean(mentionFacts.implicitMentionKinds?.length))),
      shouldBypassMention: decided?.shouldBypassMention,
    },
  };
};

/** Each step's gates are made only if all before them have let the event by. */
function* steps(facts: Facts): Generator<AccessGraphGate[]> {
  const { activation } = facts.policy;
  // A command may stand in for a mention, and that is known only once the sender has been judged.
  const isMentionFirst = activation?.order === "before-sender" && !activation.allowTextCommands;
  yield routeGates(facts);
  if (isMentionFirst) yield [activationGate(facts, false)];
  yield [senderGate(facts)];
  const command = commandGate(facts);
  yield [command];
  yield [eventGate(facts, command)];
  if (!isMentionFirst) yield [activationGate(facts, command.allowed)];
}

const outcomeOf = (refusal?: AccessGraphGate): Pick<ChannelIngressDecision, "admission" | "decision"> => {
  if (!refusal) return { admission: "dispatch", decision: "allow" };
  if (refusal.effect === "skip") return { admission: "skip", decision: "allow" };
  return refusal.reasonCode === "dm_policy_pairing_required"
    ? { admission: "pairing-required", decision: "pairing" }
    : { admission: "drop", decision: "block" };
};

export const decide = (facts: Facts): ChannelIngressDecision => {
  const gates: AccessGraphGate[] = [];
  let refusal: AccessGraphGate | undefined;
  for (const step of steps(facts)) {
    gates.push(...step);
    refusal = step.find(({ effect }) => effect !== "allow" && effect !== "ignore");
    if (refusal) break;
  }
  return {
    ...outcomeOf(refusal),
    decisiveGateId: refusal?.id ?? "activation",
    reasonCode: refusal?.reasonCode ?? "activation_allowed",
    graph: { gates },
  };
};
