export const agentsSubpaths = {
  "agent-harness": "public",
  "agent-harness-registration": "private",
  "cli-backend": "private",
} as const;
