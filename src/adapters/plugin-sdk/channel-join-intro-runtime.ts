/** OpenClaw has the agent introduce itself in a room that it joins. Chela's speaks only when it is spoken to. */
export const reportChannelRoomJoin = async (_room: unknown): Promise<{ kind: "skipped"; reason: "disabled" }> => ({
  kind: "skipped",
  reason: "disabled",
});
