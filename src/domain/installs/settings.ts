/** Keys under `security`. */
export const installSettings = {};
