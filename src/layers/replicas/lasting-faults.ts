import * as Cause from "effect/Cause";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { messageOf } from "../../domain/text.js";
import type { Reporter } from "../../services/host/reporter.js";
import { problemIn } from "../bridge/problem-in.js";

/** Why a look in the store failed. The likely cause of a defect is a damaged record. */
export const storeFaultIn = (cause: Cause.Cause<Problem>): Problem =>
  problemIn(cause, () => ({
    code: "storage_failed",
    message: messageOf(Cause.squash(cause)),
    fix: "Check the store for damaged records.",
  }));

/** A fault that lasts, such as a full disk, is met at every look. This logs it once, after the words of `failure`. */
export class LastingFaults {
  private latest: string | undefined;

  constructor(
    private readonly reporter: Reporter["Type"],
    private readonly failure: string,
  ) {}

  note(problem: Problem): void {
    if (problem instanceof HostUnavailable || problem.message === this.latest) return;
    this.latest = problem.message;
    this.reporter.incident({ ...problemOf(problem), level: "error", message: `${this.failure}: ${problem.message}` });
  }

  /** The work has succeeded, so the same fault would be news again. */
  clear(): void {
    this.latest = undefined;
  }
}
