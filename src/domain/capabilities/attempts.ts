import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** A provider that was passed over, and why. `error` has no secret in it. */
export interface Attempt {
  readonly provider: string;
  readonly model?: string;
  readonly reason: "unknown" | "unconfigured" | "failed" | "timeout";
  readonly error: string;
}

export class CapabilityError extends Data.TaggedError("CapabilityError")<
  Problem & { readonly attempts?: ReadonlyArray<Attempt> }
> {}

const wasCalled = ({ reason }: Attempt): boolean => reason === "failed" || reason === "timeout";

const told = ({ provider, model, error }: Attempt): string => `${model ? `${provider}/${model}` : provider}: ${error}`;

/** Why nothing served. */
export const exhausted = (
  { noun, setting }: { readonly noun: string; readonly setting: string },
  attempts: ReadonlyArray<Attempt>,
): CapabilityError => {
  if (attempts.some(wasCalled)) {
    return new CapabilityError({
      code: "capability_failed",
      message: `No ${noun} provider succeeded. ${attempts.map(told).join(" | ")}`,
      fix: `Mend the cause, or choose another provider in ${setting}.`,
      attempts,
    });
  }
  return attempts.some(({ reason }) => reason === "unconfigured")
    ? new CapabilityError({
        code: "capability_unconfigured",
        message: `No ${noun} provider is configured. ${attempts.map(told).join(" | ")}`,
        fix: "Supply what one of them lacks.",
        attempts,
      })
    : new CapabilityError({
        code: "capability_unknown",
        message: `No ${noun} provider is available. ${attempts.map(told).join(" | ")}`.trim(),
        fix: `Install and enable a plugin that provides ${noun}${attempts.length > 0 ? `, or correct the name, which ${setting} may hold` : ""}.`,
        attempts,
      });
};

export const switchedOff = (noun: string, key: string): CapabilityError =>
  new CapabilityError({ code: "capability_disabled", message: `${key} switches ${noun} off.`, fix: `Remove ${key}.` });

export const badInput = (message: string, fix = "Correct the call."): CapabilityError =>
  new CapabilityError({ code: "capability_input_invalid", message, fix });
