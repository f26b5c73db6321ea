import * as Cause from "effect/Cause";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import type * as Mailbox from "effect/Mailbox";
import * as Option from "effect/Option";
import * as Stream from "effect/Stream";
import type { Offer, Provided } from "../../domain/capabilities/family.js";
import { formatIssues } from "../../domain/data.js";
import { about, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { RealtimeError, sessionClosed, tooSlow, unloaded } from "../../domain/realtime/errors.js";
import { type RealtimeEvent, weightOf } from "../../domain/realtime/events.js";
import { CLOSE_TIMEOUT_MS, MAX_UNREAD_BYTES } from "../../domain/realtime/limits.js";
import { args, type Shape } from "../../domain/shape.js";
import { plainLine } from "../../domain/text.js";
import type { RealtimeSession, SessionFailure } from "../../services/capabilities/realtime.js";
import type { Activity } from "../../services/host/activity.js";
import type { Reporter } from "../../services/host/reporter.js";
import { isThenable } from "../bridge/plugin-call.js";

const MAX_MESSAGE_LENGTH = 1_024;

type Unread<Event> = Mailbox.Mailbox<readonly [event: Event, weight: number], SessionFailure>;

interface Surroundings {
  readonly activity: Activity["Type"];
  readonly reporter: Reporter["Type"];
  readonly copyBytes: (bytes: Uint8Array) => Buffer;
  /** Called once, when nothing is left of the session. */
  readonly onGone: () => void;
}

/**
 * The life of one session: where a provider's callbacks become a stream, and where all the ways to end meet. It is plain
 * code, since providers call back from their sockets. It goes from open to ending to gone, once.
 */
export class Line<Event extends RealtimeEvent> {
  readonly id = crypto.randomUUID();
  /** Lets go of the provider's side. It is never called from inside one of the provider's own callbacks. */
  release: () => unknown = () => {};
  /** Settles as the session begins to end. */
  readonly ending = Deferred.unsafeMake<void, SessionFailure>(FiberId.none);
  private readonly gone = Effect.unsafeMakeLatch();
  private readonly letGo: () => void;
  private unreadBytes = 0;
  private hasEnded = false;

  constructor(
    private readonly offer: Offer<Provided>,
    private readonly unread: Unread<Event>,
    private readonly around: Surroundings,
  ) {
    this.letGo = around.activity.hold("socket", offer.owner.generation, (why) =>
      this.end(why.code === "plugin_unloaded" ? unloaded(offer.owner.id) : why),
    );
  }

  get isOpen(): boolean {
    return !this.hasEnded;
  }

  /** A copy, since whoever gave the audio may fill it again. */
  frameOf(audio: Uint8Array): Buffer {
    return this.around.copyBytes(audio);
  }

  readonly close: Effect.Effect<void> = Effect.suspend(() => {
    this.end();
    return this.gone.await;
  });

  /** One event at a time, so that a reader who stops early leaves the rest for the next. */
  get session(): RealtimeSession<Event> {
    const next = Effect.mapBoth(this.unread.take, {
      onFailure: (why) => (Cause.isNoSuchElementException(why) ? Option.none() : Option.some(why)),
      onSuccess: ([event, weight]) => {
        this.unreadBytes -= weight;
        return event;
      },
    });
    return {
      id: this.id,
      provider: this.offer.provider.id,
      events: Stream.repeatEffectOption(next),
      close: this.close,
    };
  }

  emit(event: Event): void {
    const weight = weightOf(event);
    if (this.unreadBytes + weight > MAX_UNREAD_BYTES) this.end(tooSlow());
    else if (this.unread.unsafeOffer([event, weight])) this.unreadBytes += weight;
  }

  /** A callback for the provider, which never throws. Arguments that do not fit `shapes` end the session. */
  hear<Args extends unknown[]>(shapes: Record<string, Shape>, read: (...given: Args) => Event | undefined) {
    const check = args(shapes);
    return (...given: Args): void => {
      try {
        const issue = check(given);
        if (issue) throw new Error(`Its callback was given a bad value: ${formatIssues([issue])}.`);
        const event = read(...given);
        if (event) this.emit(event);
      } catch (thrown) {
        this.fail(thrown);
      }
    };
  }

  /** Calls the provider while the session is open. If that throws, the session ends. */
  write(call: () => unknown): Effect.Effect<void, SessionFailure> {
    return Effect.suspend(() => {
      if (this.hasEnded) return sessionClosed(this.id);
      try {
        const result = this.offer.owner.launch(call);
        if (isThenable(result)) result.then(undefined, this.fail);
        return Effect.void;
      } catch (thrown) {
        this.fail(thrown);
        return this.blame(thrown);
      }
    });
  }

  /** A provider's words, made fit to show. */
  cleaned(text: string): string {
    return plainLine(this.around.reporter.redact(text)).slice(0, MAX_MESSAGE_LENGTH);
  }

  blame(thrown: unknown): RealtimeError {
    const { provider, owner } = this.offer;
    return new RealtimeError({
      code: "realtime_provider_failed",
      message: this.cleaned(`${provider.id} failed: ${owner.explain(thrown).message}`),
      fix: `Mend the cause, or the settings of the plugin "${owner.id}".`,
    });
  }

  readonly fail = (thrown: unknown): void => this.end(this.blame(thrown));

  /** A failure ends the stream at once, even while closing. Otherwise the provider's last words are waited for. */
  end(why?: SessionFailure): void {
    if (why) this.unread.unsafeDone(Exit.fail(why));
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.letGo();
    Deferred.unsafeDone(this.ending, why ?? Effect.void);
    void this.released(why?.code === "realtime_provider_failed").then(() => {
      this.unread.unsafeDone(Exit.void);
      this.around.onGone();
      this.gone.unsafeOpen();
    });
  }

  /** A provider that has failed has no last words, and its being slow to close is no news. */
  private async released(hasFailed: boolean): Promise<void> {
    const { activity, reporter } = this.around;
    const { owner } = this.offer;
    await Promise.resolve();
    await new Promise((resolve, reject) => {
      const late = (): void => reject(new Error(`It did not close in ${CLOSE_TIMEOUT_MS / 1000} s.`));
      const watch = activity.watch(hasFailed ? resolve : late);
      watch.start(hasFailed ? 0 : CLOSE_TIMEOUT_MS);
      void (async () => owner.launch(this.release))()
        .then(resolve, reject)
        .finally(() => watch.stop());
    }).catch((thrown) => reporter.incident(about(owner, "warn", problemOf(this.blame(thrown)), "closing a session")));
  }
}
