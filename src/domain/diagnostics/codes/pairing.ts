export const pairingCodes = {
  pairing_request_not_found: [
    "No sender is waiting under that pairing code. A code lasts an hour.",
    "See `chela pairing list`, or have the sender write again.",
  ],
  pairing_sender_invalid: [
    "A sender's id is blank or too long, or would match other senders as an allow-list entry.",
    "Name the sender in the channel's `allowFrom` by another id.",
  ],
  pairing_sender_not_found: ["The sender to revoke has not been approved.", "See `chela pairing list --approved`."],
  pairing_channel_needed: ["A pairing command names no channel, and several or none could be meant.", "Name one."],
} as const;
