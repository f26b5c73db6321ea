/** Form labels and help for the settings that many channels have. */

interface Hint {
  label: string;
  help: string;
}

type Table = Record<string, readonly [label: string, help: string]>;

const STREAMING_LABELS = {
  "": "streaming",
  mode: "streaming mode",
  chunkMode: "where long replies are split",
  "block.enabled": "replies in blocks",
  "block.coalesce": "joining of blocks",
  nativeTransport: "native streaming",
  "preview.chunk.minChars": "shortest draft step",
  "preview.chunk.maxChars": "longest draft step",
  "preview.chunk.breakPreference": "where drafts break",
  "preview.toolProgress": "tools in drafts",
  "preview.commandText": "commands in drafts",
  "progress.style": "progress style",
  "progress.nativeTaskCards": "progress as task cards",
};

const DM_POLICY = ["direct messages", 'Who may write directly. "open" also needs "*" in allowFrom.'] as const;

const CONFIG_WRITES: Table = { configWrites: ["config writes", "Whether a conversation may change the config."] };

const COMMANDS: Table = {
  "commands.native": ["native commands", 'Whether commands appear in the service\'s own menu, or "auto".'],
  "commands.nativeSkills": ["native skill commands", 'Whether skills appear in the service\'s own menu, or "auto".'],
};

const IMPLICIT_MENTIONS: Table = {
  implicitMentions: ["implicit mentions", "What counts as a mention without naming the agent."],
  "implicitMentions.replyToBot": ["replies as mentions", "A reply to the agent counts as a mention."],
  "implicitMentions.quotedBot": ["quotes as mentions", "A quote of the agent counts as a mention."],
  "implicitMentions.threadParticipation": ["threads as mentions", "So does any message in a thread that it is in."],
};

const PROGRESS: Table = {
  "streaming.progress.label": ["progress title", "The first line of a progress message, or false for none."],
  "streaming.progress.labels": ["progress titles", "The titles to choose from."],
  "streaming.progress.maxLines": ["progress lines", "How many lines are shown."],
  "streaming.progress.maxLineChars": ["progress line length", "Longer lines are cut."],
  "streaming.progress.toolProgress": ["tools in progress", "Whether tool calls are shown."],
  "streaming.progress.commandText": ["commands in progress", '"raw" shows a command\'s text, and "status" hides it.'],
};

const COMMENTARY: Table = {
  "streaming.progress.commentary": [
    "commentary in progress",
    "Whether what the agent says between tool calls is shown.",
  ],
};

const RETRY: Table = {
  "retry.attempts": ["attempts", "How often a send is tried."],
  "retry.minDelayMs": ["shortest retry delay", "In milliseconds."],
  "retry.maxDelayMs": ["longest retry delay", "In milliseconds."],
  "retry.jitter": ["retry jitter", "How much of a delay is random, from 0 to 1."],
};

interface MentionWording {
  targetDescription: string;
  policyTargetDescription?: string;
  policyNote?: string;
  denyNote?: string;
}

const mentionPatterns = ({
  targetDescription: targets,
  policyNote = "",
  denyNote = "",
  ...rest
}: MentionWording): Table => ({
  mentionPatterns: [
    "mention patterns",
    `Limits mention patterns to certain ${rest.policyTargetDescription ?? targets}. ${policyNote}`.trim(),
  ],
  "mentionPatterns.mode": ["mention pattern mode", '"allow" is everywhere but in denyIn, and "deny" only in allowIn.'],
  "mentionPatterns.allowIn": ["mention patterns on", `The ${targets} in which patterns apply.`],
  "mentionPatterns.denyIn": ["mention patterns off", `The ${targets} in which they do not. ${denyNote}`.trim()],
});

export const createChannelConfigUiHints = (params: {
  channelLabel: string;
  dmPolicy?: { channelKey: string; includeLegacyNestedPolicy?: boolean; legacyNestedPolicyOrder?: "before" | "after" };
  configWrites?: boolean;
  mentionPatterns?: MentionWording;
  nativeCommands?: boolean;
  implicitMentions?: boolean;
  progress?: { includeCommentary?: boolean; commentaryOrder?: string; labels?: string; titleWording?: boolean };
  /** A text is the setting's help. */
  streaming?: Partial<Record<keyof typeof STREAMING_LABELS, string | Hint>>;
  retry?: boolean;
}): Record<string, Hint> => {
  const hint = (label: string, help: string): Hint => ({ label: `${params.channelLabel}: ${label}`, help });
  const table: Table = {
    ...(params.dmPolicy && { dmPolicy: DM_POLICY }),
    ...(params.dmPolicy?.includeLegacyNestedPolicy && { "dm.policy": DM_POLICY }),
    ...(params.configWrites && CONFIG_WRITES),
    ...(params.mentionPatterns && mentionPatterns(params.mentionPatterns)),
    ...(params.nativeCommands && COMMANDS),
    ...(params.implicitMentions && IMPLICIT_MENTIONS),
    ...(params.progress && PROGRESS),
    ...(params.progress?.includeCommentary && COMMENTARY),
    ...(params.retry && RETRY),
  };
  const streaming = Object.entries(STREAMING_LABELS).flatMap(([key, label]) => {
    const given = params.streaming?.[key as keyof typeof STREAMING_LABELS];
    return given
      ? [[key ? `streaming.${key}` : "streaming", typeof given === "string" ? hint(label, given) : given]]
      : [];
  });
  return Object.fromEntries([...Object.entries(table).map(([key, words]) => [key, hint(...words)]), ...streaming]);
};
