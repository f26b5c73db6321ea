import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Option from "effect/Option";
import { type ApiCall, CallFailure, type RawAnswer } from "../../domain/models/call.js";
import { codeOf } from "../../domain/models/failures.js";
import type { CallObserver, CallReport, ModelError } from "../../domain/models/model.js";

/** Long, since a model that thinks, or a small machine that reads a long prompt, is silent meanwhile. */
const DEFAULT_SILENCE_SECONDS = 300;

/** By OpenClaw's names. */
const FAILURE_KINDS: Partial<Record<CallFailure["kind"], string>> = {
  stalled: "timeout",
  unreachable: "connection_closed",
  broken: "terminated",
};

const outcomeOf = (exit: Exit.Exit<RawAnswer, CallFailure | ModelError>): Omit<CallReport, "durationMs"> => {
  if (Exit.isSuccess(exit)) return { outcome: "completed" };
  const failure = Option.getOrUndefined(Cause.failureOption(exit.cause));
  if (failure?._tag === "ModelError") return { outcome: "error", errorCategory: failure.code };
  return failure
    ? { outcome: "error", errorCategory: codeOf(failure), failureKind: FAILURE_KINDS[failure.kind] }
    : { outcome: "error", errorCategory: "aborted", failureKind: "aborted" };
};

/** One request, measured, and ended if the provider falls silent. */
export const attempt = <E extends CallFailure | ModelError>(
  api: (call: ApiCall) => Effect.Effect<RawAnswer, E>,
  call: Omit<ApiCall, "onBytes">,
  onRequest: CallObserver["onRequest"],
): Effect.Effect<RawAnswer, E | CallFailure> =>
  Effect.clockWith((clock) => {
    const now = (): number => clock.unsafeCurrentTimeMillis();
    const startedAt = now();
    const bytes = { sent: 0, received: 0 };
    let heardAt = startedAt;
    let timeToFirstByteMs: number | undefined;
    const onBytes: ApiCall["onBytes"] = (way, count) => {
      bytes[way] += count;
      heardAt = now();
      if (way === "received") timeToFirstByteMs ??= heardAt - startedAt;
    };

    const seconds = call.route.provider.timeoutSeconds ?? DEFAULT_SILENCE_SECONDS;
    const watchdog: Effect.Effect<never, CallFailure> = Effect.suspend(() => {
      const left = heardAt + seconds * 1000 - now();
      return left > 0
        ? Effect.zipRight(Effect.sleep(left), watchdog)
        : new CallFailure({ kind: "stalled", detail: `it sent nothing for ${seconds} s` });
    });

    const report = onRequest?.(call.route.model);
    return Effect.raceFirst(Effect.interruptible(api({ ...call, onBytes })), Effect.interruptible(watchdog)).pipe(
      Effect.onExit((exit) =>
        Effect.sync(() =>
          report?.({
            ...outcomeOf(exit),
            durationMs: now() - startedAt,
            requestPayloadBytes: bytes.sent,
            responseStreamBytes: bytes.received,
            timeToFirstByteMs,
          }),
        ),
      ),
    );
  });
