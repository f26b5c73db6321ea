import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Random from "effect/Random";
import { MAX_RESTARTS, nextRestart } from "../../../domain/channels/restarts.js";
import type { ChannelAccountSnapshot, ChannelGatewayContext } from "../../../domain/contract/channels.js";
import { about, type Problem } from "../../../domain/diagnostics/diagnostic.js";
import type { Report } from "../../../domain/registrations/snapshot.js";
import type { Reporter } from "../../../services/host/reporter.js";
import { endStep } from "../../bridge/life-step.js";
import type { Account, Channel, ChannelParts } from "../parts.js";

export interface RunParts {
  readonly parts: ChannelParts;
  readonly reporter: Reporter["Type"];
  readonly now: () => number;
}

/** One call of `startAccount`. */
interface Connection {
  readonly context: ChannelGatewayContext;
  readonly abort: () => void;
  /** It gives the reason, and never rejects. */
  readonly ended: Promise<string>;
}

/** One account of one generation of a channel: its status, and its starts. */
export class AccountRun {
  status: ChannelAccountSnapshot;
  private connection: Connection | undefined;
  private keeper: Fiber.RuntimeFiber<void> | undefined;
  private readonly turns = Effect.unsafeMakeSemaphore(1);
  private readonly label: string;

  constructor(
    private readonly given: RunParts,
    private readonly channel: Channel,
    private readonly accountId: string,
    private readonly report: Report,
  ) {
    this.status = { ...channel.plugin.status?.defaultRuntime, accountId, running: false };
    this.label = `${channel.id}[${accountId}]`;
  }

  /** One that waits for a restart, or has been given up, starts afresh. One that is running is left alone. */
  start(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.status.running) return;
      yield* this.halt();
      this.note({ reconnectAttempts: 0, terminalDisconnect: undefined });
      const { pluginId, code, registration } = this.ending("error", "", "");
      this.given.reporter.revise(
        (old) => old.pluginId === pluginId && old.code === code && old.registration === registration,
      );
      const first = yield* this.connect();
      if (first) this.keeper = yield* Effect.forkDaemon(Effect.interruptible(this.keep(first)));
    }).pipe(Effect.uninterruptible, this.turns.withPermits(1));
  }

  stop(): Effect.Effect<void> {
    return this.halt().pipe(Effect.uninterruptible, this.turns.withPermits(1));
  }

  private halt(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      if (this.keeper) yield* Fiber.interrupt(this.keeper);
      const { connection, channel } = this;
      this.keeper = undefined;
      if (connection) {
        yield* endStep(this.given.reporter, channel.owner, `${this.label}.stopAccount`, async () => {
          connection.abort();
          await channel.plugin.gateway?.stopAccount?.(connection.context);
          await connection.ended;
        });
        this.connection = undefined;
        this.noteEnd();
      }
      this.note({ restartPending: false });
    });
  }

  private note(patch: Partial<ChannelAccountSnapshot>): void {
    this.status = { ...this.status, ...patch, accountId: this.accountId };
  }

  private noteEnd(): void {
    if (this.status.running) this.note({ lastStopAt: this.given.now() });
    this.note({ running: false, ...(this.status.connected && { connected: false }) });
  }

  /** Gives the way to wait for the end, or nothing if the account is not to run. A failure to read it is an end too. */
  private connect(): Effect.Effect<Effect.Effect<string> | undefined> {
    return Effect.match(this.given.parts.account(this.channel, this.accountId), {
      onFailure: ({ message }) => Effect.succeed(message),
      onSuccess: (account) => {
        if (account.unready || !this.channel.plugin.gateway?.startAccount) return undefined;
        const { ended } = this.open(account);
        return Effect.promise(() => ended);
      },
    });
  }

  private open({ cfg, account, accountId }: Account): Connection {
    const { owner, plugin } = this.channel;
    const { reporter, now } = this.given;
    const controller = new AbortController();
    const log = reporter.loggerFor(owner.id);
    const context: ChannelGatewayContext = {
      cfg,
      accountId,
      account,
      abortSignal: controller.signal,
      log,
      runtime: {
        log: log.info as ChannelGatewayContext["runtime"]["log"],
        error: log.error as ChannelGatewayContext["runtime"]["error"],
        exit: (code) => {
          throw new Error(`The channel asked to exit with the code ${code}.`);
        },
      },
      channelRuntime: owner.runtime?.channel,
      getStatus: () => ({ ...this.status }),
      // An earlier start may still be winding down, and must not speak for this one.
      setStatus: (patch) => void (this.connection?.context === context && this.note(patch)),
    };
    // Older channels return at once and go on serving, so a start is aborted only when the next takes its place.
    this.connection?.abort();
    this.note({ running: true, restartPending: false, lastStartAt: now(), lastError: null });
    const ended = Promise.resolve()
      .then(() => controller.signal.aborted || owner.launch(() => plugin.gateway?.startAccount?.(context)))
      .then(
        () => "startAccount returned without having been stopped",
        (thrown: unknown) => reporter.redact(owner.explain(thrown).message),
      );
    this.connection = { context, ended, abort: () => owner.launch(() => controller.abort()) };
    return this.connection;
  }

  private keep(first: Effect.Effect<string>): Effect.Effect<void> {
    const { reporter, now } = this.given;
    return Effect.gen(this, function* () {
      let attempts = 0;
      for (let running: typeof first | undefined = first; running; running = yield* this.connect()) {
        const startedAt = now();
        const why = yield* running;
        const isFinal = this.status.terminalDisconnect === true;
        const restart = isFinal ? undefined : nextRestart(attempts, now() - startedAt, yield* Random.next);
        attempts = restart?.attempt ?? attempts;
        this.noteEnd();
        this.note({ lastError: why, restartPending: restart !== undefined, reconnectAttempts: attempts });
        if (!restart) return this.report(this.ending("error", why, "Mend the cause, and reload the plugin."));
        const next = `It starts again in ${Math.round(restart.delayMs / 1000)} s (${attempts} of ${MAX_RESTARTS}).`;
        reporter.incident(this.ending("warn", why, next));
        yield* Effect.sleep(restart.delayMs);
      }
      this.note({ restartPending: false });
    });
  }

  private ending(level: "warn" | "error", why: string, fix: string) {
    const problem: Problem = { code: "channel_stopped", message: `It has stopped: ${why}`, fix };
    return about(this.channel.owner, level, problem, this.label);
  }
}
