/** What passes between `plugins check` and the process that runs the plugin. */
import type { Finding } from "../../domain/checks/finding.js";
import type { Step } from "../../domain/checks/report.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

export interface CheckOptions {
  readonly exercise?: boolean;
  readonly workerProfile?: Readonly<Record<string, unknown>>;
  readonly pluginConfig?: Readonly<Record<string, unknown>>;
  readonly target?: string;
  readonly seed?: number;
}

/** A package in the scratch folder, as an install would leave it. */
export interface Staged {
  readonly root: string;
  readonly notInstalled: ReadonlyArray<string>;
  /** The files that `npm pack` would include, if it might leave any out. */
  readonly packed?: ReadonlyArray<string>;
  readonly unchecked?: Problem;
}

/** It is sent on standard input, since it may hold secrets. */
export interface Job extends CheckOptions, Staged {
  readonly scratch: string;
  /** The file that the answers are appended to, a line of JSON each. Nothing that a plugin prints gets there. */
  readonly journal: string;
}

export type Entry =
  | { readonly plan: ReadonlyArray<Step> }
  /** A `slow` step makes many calls that may each take a while. */
  | { readonly begin: string; readonly slow?: boolean }
  | { readonly finding: Omit<Finding, "check"> }
  /** The steps that are left will not run, for this reason. */
  | { readonly skipRest: string }
  | { readonly exitAt: Problem["location"] | null }
  | { readonly outOfMemory: true }
  /** The event loop still turns. */
  | { readonly alive: true }
  | { readonly done: true };

export const FIRST_STEP = "packaging";

export const MAX_MEMORY_MIB = 1024;
