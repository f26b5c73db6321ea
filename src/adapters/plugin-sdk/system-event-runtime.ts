import { enqueueSystemEvent } from "./lib/plugin-runtime/system-events.js";

export { enqueueSystemEvent };

export const enqueueRoutedSystemEvent = (
  text: string,
  route: { sessionKey: string },
  options?: Record<string, unknown>,
) => enqueueSystemEvent(text, { ...options, sessionKey: route.sessionKey });
