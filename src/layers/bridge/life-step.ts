import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { about, type Diagnostic, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { Disposers } from "../../domain/registrations/snapshot.js";
import type { Reporter } from "../../services/host/reporter.js";
import { within } from "./deadline.js";

const STOP_MS = 5_000;

type Subject = Pick<Owner, "id" | "source" | "launch" | "explain">;

interface StepFailure {
  readonly diagnostic: Diagnostic;
  readonly stack?: string;
  readonly timedOut?: true;
}

export const failureOf = (subject: Subject, label: string, thrown: unknown): StepFailure => {
  const { message, location, stack } = subject.explain(thrown);
  const problem: Problem = {
    code: "service_failed",
    message: `It failed: ${message}`,
    fix: "Mend the plugin or its config, and reload it.",
    location,
  };
  return { diagnostic: about(subject, "error", problem, label), stack };
};

/** One call that starts or ends something of a plugin's. Its time limit holds in a finalizer too. */
export const lifeStep = <A>(
  subject: Subject,
  label: string,
  limitMs: number,
  run: () => A,
): Effect.Effect<Awaited<A>, StepFailure> => {
  const late = (): StepFailure => {
    const message = `It did not finish in ${limitMs / 1000} s.`;
    const fix = "Make it return sooner, and leave long work running in the background.";
    return { diagnostic: about(subject, "error", { code: "service_failed", message, fix }, label), timedOut: true };
  };
  const call = Effect.tryPromise({
    try: () => Promise.resolve(subject.launch(run)),
    catch: (thrown) => failureOf(subject, label, thrown),
  });
  return Effect.flatMap(
    within(limitMs, call),
    Option.match({ onNone: () => Effect.failSync(late), onSome: Effect.succeed }),
  );
};

/** A step on the way down. Its failure is logged, and holds up nothing else. */
export const endStep = (
  { incident }: Reporter["Type"],
  subject: Subject,
  label: string,
  run: () => unknown,
): Effect.Effect<void> =>
  Effect.catchAll(Effect.asVoid(lifeStep(subject, label, STOP_MS, run)), ({ diagnostic, stack }) =>
    Effect.sync(() => incident(diagnostic, stack)),
  );

export const dispose = (reporter: Reporter["Type"], subject: Subject, disposers: Disposers): Effect.Effect<void> =>
  Effect.suspend(() =>
    Effect.forEach(disposers.take(), (callback) => endStep(reporter, subject, "onDispose()", callback), {
      discard: true,
    }),
  );
