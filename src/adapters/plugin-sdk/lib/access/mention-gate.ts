import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { settingsOf } from "../../../../domain/messaging/channel-section.js";
import { uniqueValues } from "../coerce/lists.js";

export type InboundImplicitMentionKind = "reply_to_bot" | "quoted_bot" | "bot_thread_participant" | "native";

export interface InboundMentionFacts {
  canDetectMention: boolean;
  wasMentioned: boolean;
  hasAnyMention?: boolean;
  implicitMentionKinds?: ReadonlyArray<InboundImplicitMentionKind>;
}

const SWITCHES = {
  replyToBot: "reply_to_bot",
  quotedBot: "quoted_bot",
  threadParticipation: "bot_thread_participant",
} as const;

export type ResolvedChannelImplicitMentions = Record<keyof typeof SWITCHES, boolean>;

export interface InboundMentionPolicy {
  isGroup: boolean;
  requireMention: boolean;
  implicitMentions?: Partial<ResolvedChannelImplicitMentions>;
  allowedImplicitMentionKinds?: ReadonlyArray<InboundImplicitMentionKind>;
  allowTextCommands: boolean;
  hasControlCommand: boolean;
  commandAuthorized: boolean;
}

export type ResolveInboundMentionDecisionParams =
  { facts: InboundMentionFacts; policy: InboundMentionPolicy } | (InboundMentionFacts & InboundMentionPolicy);

export const implicitMentionKindWhen = (kind: InboundImplicitMentionKind, enabled: boolean) => (enabled ? [kind] : []);

/** Each switch is the account's, else the channel's, else that of `channels.defaults`, else on. */
export const resolveChannelImplicitMentions = (params: {
  cfg: OpenClawConfig;
  channel: string;
  accountId?: string | null;
}): ResolvedChannelImplicitMentions => {
  const { account, channel } = settingsOf(params.cfg, params.channel, params.accountId);
  const read = (key: keyof typeof SWITCHES) =>
    ([account, channel, params.cfg.channels?.defaults]
      .map((level) => getIn(level, ["implicitMentions", key]))
      .find((value) => value != null) ?? true) as boolean;
  return {
    replyToBot: read("replyToBot"),
    quotedBot: read("quotedBot"),
    threadParticipation: read("threadParticipation"),
  };
};

/** Nothing where every kind counts. */
export const allowedImplicitKinds = ({
  allowedImplicitMentionKinds,
  implicitMentions,
}: Pick<InboundMentionPolicy, "allowedImplicitMentionKinds" | "implicitMentions">):
  | ReadonlyArray<InboundImplicitMentionKind>
  | undefined =>
  allowedImplicitMentionKinds ??
  (implicitMentions && [
    ...Object.entries(SWITCHES).flatMap(([key, kind]) => (getIn(implicitMentions, [key]) === false ? [] : [kind])),
    "native",
  ]);

export const resolveMentionGating = (params: {
  requireMention: boolean;
  canDetectMention: boolean;
  wasMentioned: boolean;
  implicitMention?: boolean;
  shouldBypassMention?: boolean;
}) => {
  const effectiveWasMentioned = Boolean(params.wasMentioned || params.implicitMention || params.shouldBypassMention);
  return {
    effectiveWasMentioned,
    shouldSkip: Boolean(params.requireMention && params.canDetectMention && !effectiveWasMentioned),
  };
};

/** An authorised command needs no mention, unless it mentions someone else. */
export const resolveMentionGatingWithBypass = (
  params: InboundMentionFacts & InboundMentionPolicy & { implicitMention?: boolean },
) => {
  const isCommand = params.allowTextCommands && params.hasControlCommand && params.commandAuthorized;
  const shouldBypassMention = Boolean(
    params.isGroup && params.requireMention && !params.wasMentioned && !params.hasAnyMention && isCommand,
  );
  return { ...resolveMentionGating({ ...params, shouldBypassMention }), shouldBypassMention };
};

export const resolveInboundMentionDecision = (given: ResolveInboundMentionDecisionParams) => {
  const params = "facts" in given ? { ...given.facts, ...given.policy } : given;
  const allowed = allowedImplicitKinds(params);
  const kinds = uniqueValues(params.implicitMentionKinds ?? []).filter((kind) => allowed?.includes(kind) ?? true);
  const implicitMention = kinds.length > 0;
  return {
    ...resolveMentionGatingWithBypass({ ...params, implicitMention }),
    implicitMention,
    matchedImplicitMentionKinds: kinds,
  };
};

export type InboundMentionDecision = ReturnType<typeof resolveInboundMentionDecision>;
