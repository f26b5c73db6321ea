export interface ReplyReferencePlanner {
  /** The message that the next send would answer. */
  peek(): string | undefined;
  /** The same, for a send that is now made. */
  use(): string | undefined;
  markSent(): void;
  hasReplied(): boolean;
}

/** In the modes `first` and `batched`, only one send refers to the message. */
export const createReplyReferencePlanner = (options: {
  replyToMode: "off" | "first" | "all" | "batched";
  existingId?: string;
  startId?: string;
  allowReference?: boolean;
  hasReplied?: boolean;
}): ReplyReferencePlanner => {
  const { replyToMode: mode, allowReference = true } = options;
  const id =
    allowReference && mode !== "off" ? options.existingId?.trim() || options.startId?.trim() || undefined : undefined;
  let hasReplied = options.hasReplied ?? false;
  const peek = (): string | undefined => (mode === "all" || !hasReplied ? id : undefined);
  return {
    peek,
    use: () => {
      const used = peek();
      hasReplied ||= !!used;
      return used;
    },
    markSent: () => {
      hasReplied = true;
    },
    hasReplied: () => hasReplied,
  };
};
