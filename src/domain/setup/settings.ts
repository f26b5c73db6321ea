/** Keys under `security`. */
export const auditSettings = {};
