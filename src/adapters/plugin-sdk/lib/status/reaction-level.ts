const LEVELS = ["off", "ack", "minimal", "extensive"] as const;

export type ReactionLevel = (typeof LEVELS)[number];

export interface ResolvedReactionLevel {
  level: ReactionLevel;
  ackEnabled: boolean;
  agentReactionsEnabled: boolean;
  agentReactionGuidance?: "minimal" | "extensive";
}

/** What a channel's `reactionLevel` turns on: a reaction that acknowledges a message, or those that the agent chooses. */
export const resolveReactionLevel = (params: {
  value: unknown;
  defaultLevel: ReactionLevel;
  invalidFallback: "ack" | "minimal";
}): ResolvedReactionLevel => {
  const { value } = params;
  const given = typeof value === "string" ? value.trim() : (value ?? "");
  const level = given === "" ? params.defaultLevel : (LEVELS.find((one) => one === given) ?? params.invalidFallback);
  return level === "off" || level === "ack"
    ? { level, ackEnabled: level === "ack", agentReactionsEnabled: false }
    : { level, ackEnabled: false, agentReactionsEnabled: true, agentReactionGuidance: level };
};
