import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { InstallError } from "../../domain/installs/errors.js";
import type { PolicyCommand } from "../../domain/installs/policy.js";
import type { Records } from "../../domain/installs/records.js";
import type { NpmSpec, Release, StagedPackage } from "../../domain/installs/source.js";

export type Progress = (line: string) => void;

/** The store, while nobody else may change it. It runs no plugin code, and decides nothing. */
export interface OpenStore {
  readonly records: Records;
  /** Where the folder that a record names is. */
  readonly pathOf: (folder: string) => string;
  /** A path with its links resolved, as records hold it. */
  readonly realPath: (path: string) => string;
  /** The release that `spec` names. Where it leaves the choice open, the newest stable one that Chela can serve. */
  readonly findRelease: (spec: NpmSpec) => Effect.Effect<Release, InstallError>;
  /** A file with what the registry says of a release, for a policy to read before anything is downloaded. */
  readonly writeMetadata: (release: Release) => Effect.Effect<string, InstallError, Scope.Scope>;
  /** Puts a package in a new folder, which goes with the scope unless it has been committed. A link is only read. */
  readonly stage: (
    what: Release | { readonly path: string; readonly link?: boolean },
  ) => Effect.Effect<StagedPackage, InstallError, Scope.Scope>;
  /** Fetches what the package in a staged folder depends on and does not bring. */
  readonly addDependencies: (folder: string) => Effect.Effect<void, InstallError>;
  /** What the command prints, given `request`. It fails unless the command can be trusted and ends well. */
  readonly runPolicy: (command: PolicyCommand, request: object) => Effect.Effect<string, InstallError>;
  /**
   * Replaces the records and rewrites the config as one step: a failure or a kill leaves both old or both new.
   * `write` must change the file's text.
   */
  readonly commit: <E = never>(
    next: Records,
    config?: { readonly file: string; readonly write: Effect.Effect<unknown, E> },
  ) => Effect.Effect<void, E | InstallError>;
}

/** Port: the files and records of installed plugins, and the places that packages come from. */
export class PackageStore extends Context.Tag("chela/PackageStore")<
  PackageStore,
  {
    /** Waits its turn among all processes. Closing the scope removes the folders that nothing needs any more. */
    readonly open: (progress: Progress) => Effect.Effect<OpenStore, InstallError, Scope.Scope>;
  }
>() {}
