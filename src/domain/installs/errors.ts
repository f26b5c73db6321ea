import * as Data from "effect/Data";
import type { Issue } from "../data.js";
import { type Problem, problemOf } from "../diagnostics/diagnostic.js";
import type { Verdict } from "./policy.js";

/** A plugin was not installed, updated, removed, enabled, disabled or configured. Nothing has changed. */
export class InstallError extends Data.TaggedError("InstallError")<
  Problem & {
    /** With `install_policy_warning`: what there is to accept. */
    readonly warning?: PolicyWarning;
    /** For settings that were refused: what is wrong, by its path in them. */
    readonly issues?: ReadonlyArray<Issue>;
  }
> {
  static from(problem: Problem): InstallError {
    return new InstallError(problemOf(problem));
  }
}

export interface PolicyWarning extends Pick<Verdict, "reason" | "findings"> {
  readonly targetName: string;
  readonly requestMode: "install" | "update";
}
