/** Null for any text that does not begin with an `/approve` command. */
export const parseExecApprovalCommandText = (raw: string): { approvalId: string; decision: string } | null => {
  const [, approvalId, word] =
    /^\/?approve(?:@\S+)?\s+(\S+)\s+(allow-once|allow-always|always|deny)(?:\s|$)/i.exec(raw.trim()) ?? [];
  const decision = word?.toLowerCase();
  return approvalId && decision ? { approvalId, decision: decision === "always" ? "allow-always" : decision } : null;
};
