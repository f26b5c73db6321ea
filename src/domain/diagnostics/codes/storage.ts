export const storageCodes = {
  storage_claim_lost: ["Another host has taken over the session or job, so this one may not write.", "Try again."],
} as const;
