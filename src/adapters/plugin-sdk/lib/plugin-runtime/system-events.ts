import type { WakeRuntime } from "../../../../domain/contract/cron.js";
import { requireHost } from "../require-host.js";

export const enqueueSystemEvent: WakeRuntime["enqueueSystemEvent"] = (text, options) =>
  requireHost("enqueueSystemEvent").runtime.system.enqueueSystemEvent(text, options);
