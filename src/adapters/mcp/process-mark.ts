/** `mcp serve` shows this among its experimental capabilities, so that a client in the same process knows it for itself. */
export const PROCESS_MARK = `chela/process/${crypto.randomUUID()}`;
