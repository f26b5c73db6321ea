import type { WakeRuntime } from "../../domain/contract/cron.js";
import { requireHost } from "./lib/require-host.js";

export const requestHeartbeat: WakeRuntime["requestHeartbeat"] = (request) =>
  requireHost("requestHeartbeat").runtime.system.requestHeartbeat(request);
