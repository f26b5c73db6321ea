import type { WakeRuntime } from "../../domain/contract/cron.js";
import { requireHost } from "./lib/require-host.js";

export const enqueueSystemEvent: WakeRuntime["enqueueSystemEvent"] = (text, options) =>
  requireHost("enqueueSystemEvent").runtime.system.enqueueSystemEvent(text, options);

export const enqueueRoutedSystemEvent = (
  text: string,
  route: { sessionKey: string },
  options?: Record<string, unknown>,
) => enqueueSystemEvent(text, { ...options, sessionKey: route.sessionKey });
