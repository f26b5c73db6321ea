import * as Cause from "effect/Cause";
import * as Option from "effect/Option";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";

/**
 * Why work did not succeed. An interruption is the host's closing, unless `stoppedBy` says otherwise. `ofDefect` is
 * given the defect with its stack.
 */
export const problemIn = (
  cause: Cause.Cause<Problem>,
  ofDefect: (defect: string) => Problem,
  stoppedBy?: Problem,
): Problem =>
  Cause.isInterruptedOnly(cause)
    ? (stoppedBy ?? new HostUnavailable("host_closed"))
    : Option.getOrElse(Cause.failureOption(cause), () => ofDefect(Cause.pretty(cause)));
