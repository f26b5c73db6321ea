import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { PluginRuntime, SdkHost } from "../../domain/contract/runtime.js";
import type { Location } from "../../domain/diagnostics/diagnostic.js";
import type { Owner, RunOrigin } from "../../domain/plugins/owner.js";

/** What the loader tells the host about a plugin's use of the SDK. None of these may throw. */
export interface SdkObserver {
  /** A named import, or a whole subpath, that the SDK lacks: `openclaw/plugin-sdk/x#symbol`. Linking goes on. */
  readonly missingImport: (name: string, location: Location) => void;
  /** A look-up on a namespace that gave `undefined`, named in the same way. */
  readonly missedLookup: (name: string) => void;
  /** An import by a name that today's OpenClaw no longer serves, such as the root `openclaw/plugin-sdk`. */
  readonly removedImport: (specifier: string, location: Location) => void;
}

/** Where a thrown value came from, in the plugin's own source lines. */
export interface Trace {
  readonly stack: string | undefined;
  /** The innermost position in the plugin's own files; for a syntax error or a failed import, that statement. */
  readonly location: Location | undefined;
}

/** The modules of one plugin generation. Each file is evaluated once in it, and shared with no other space. */
export interface ModuleSpace {
  /** Evaluates a file and gives its exports. Fails with whatever was thrown. */
  readonly load: (file: string) => Effect.Effect<unknown, unknown>;
  /**
   * Compiles the files that `file` will load synchronously, and runs none. With a cold cache, that load would start a
   * transformer for each file in turn, and block the process meanwhile.
   */
  readonly prepare?: (specifiers: ReadonlyArray<string>, file: string) => Effect.Effect<unknown>;
  /** The same, for `channelRuntime`. */
  readonly prepareChannelRuntime?: Effect.Effect<void>;
  /** The SDK's part of `api.runtime`, evaluated on the first call. Nothing where no file can be loaded. */
  readonly channelRuntime: () => Pick<PluginRuntime, "channel" | "media"> | undefined;
  /** An SDK subpath, such as `provider-http`, evaluated on the first call. */
  readonly sdk?: Owner["sdk"];
  readonly trace: (thrown: unknown) => Trace;
  /** The code that it has read so far, in a form that only the loader knows. */
  readonly code?: object;
  /** The plugin's files that have been evaluated so far. */
  readonly files: () => ReadonlyArray<string>;
}

/** Port: evaluates plugin code. It knows nothing of manifests, entries or registration. */
export class ModuleLoader extends Context.Tag("chela/ModuleLoader")<
  ModuleLoader,
  {
    /** SDK functions imported in the space are bound to `host`. Closing the scope lets its modules be collected. */
    readonly open: (options: {
      readonly rootDir: string;
      readonly host: SdkHost;
      readonly observer: SdkObserver;
      /** Another space's, which is then evaluated in place of what those files hold now. */
      readonly code?: object;
    }) => Effect.Effect<ModuleSpace, never, Scope.Scope>;
    /** For code that the loader did not load: SDK functions called inside `run`, at once or later, find `host`. */
    readonly enter: <A>(host: SdkHost, run: () => A) => A;
    /** Code inside `run`, at once or later, finds `origin` as `currentRun`, or nothing if it is no run or grant. */
    readonly within: <A>(origin: RunOrigin | undefined, run: () => A) => A;
    readonly currentRun: () => RunOrigin | undefined;
    /** Calls `run`, and stops it with an error if it has not returned in time. Its `finally` blocks do not run then. */
    readonly bounded: <A>(timeoutMs: number, run: () => A) => A;
  }
>() {}
