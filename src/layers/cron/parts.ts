import type * as Effect from "effect/Effect";
import type { CronJob, CronRun } from "../../domain/cron/job.js";
import type { Matcher } from "../../domain/cron/schedule.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Channels } from "../../services/channels/channels.js";
import type { SystemEvents } from "../../services/cron/system-events.js";
import type { Tasks } from "../../services/cron/tasks.js";
import type { GatewayEvents } from "../../services/gateway/gateway-events.js";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Replicas } from "../../services/host/replicas.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Storage } from "../../services/ports/storage.js";
import type { SessionEnds } from "../../services/sessions/session-ends.js";
import type { Sessions } from "../../services/sessions/sessions.js";
import type { Turns } from "../../services/turns/turns.js";
import type { JobStore } from "./job-store.js";

type Action = "added" | "updated" | "removed" | "started" | "finished" | "scheduled";

/** What the pieces of `Cron` share. */
export interface CronParts {
  readonly announce: Channels["Type"]["announce"];
  readonly config: HostConfig["Type"];
  readonly events: GatewayEvents["Type"];
  readonly reporter: Reporter["Type"];
  readonly replicas: Replicas["Type"];
  readonly sessions: Sessions["Type"];
  readonly sessionEnds: SessionEnds["Type"];
  readonly storage: Storage["Type"];
  readonly systemEvents: SystemEvents["Type"];
  readonly tasks: Tasks["Type"];
  readonly turns: Turns["Type"];
  readonly store: JobStore;
  readonly matcher: Effect.Effect<Matcher>;
  readonly now: () => number;
  /** Starts admitted work that belongs to no caller, and logs its failure. */
  readonly launch: (work: Effect.Effect<unknown, Problem>, onEnd: (failure?: Problem) => void) => void;
  /** Has the scheduler look again at once. */
  readonly nudge: () => void;
  /** Tells plugins and clients of a change that has been committed. */
  readonly tell: (action: Action, job: CronJob, details?: Partial<CronRun>) => void;
}
