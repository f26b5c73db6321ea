export const approvalCodes = {} as const;
