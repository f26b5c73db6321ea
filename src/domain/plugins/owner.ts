import type { HookSettings } from "../config/settings.js";
import type { PluginKind } from "../contract/api.js";
import type { PluginRuntime } from "../contract/runtime.js";
import type { Location } from "../diagnostics/diagnostic.js";
import type { Origin } from "./candidate.js";
import type { Manifest } from "./manifest.js";

/** Something that plugin code threw, told in the plugin's own source lines. */
export interface Fault {
  readonly message: string;
  readonly location: Location | undefined;
  readonly stack: string | undefined;
}

/** Stands for one load of a plugin. Only its identity counts. */
export type GenerationId = symbol;

/** The run, or the request, on whose behalf plugin code is called. */
export interface RunOrigin {
  readonly runId?: string;
  readonly sessionKey?: string;
  /** A request that only a tab's grant let in, whose scope is `operator.read`. */
  readonly isGranted?: true;
}

/** One loaded generation of a plugin: whose a registration is, and what it has been granted. */
export interface Owner {
  readonly id: string;
  readonly generation: GenerationId;
  readonly name: string;
  readonly version: string | undefined;
  readonly description: string | undefined;
  readonly source: string;
  readonly origin: Origin;
  readonly manifest: Manifest;
  readonly kinds: ReadonlyArray<PluginKind>;
  readonly explicitlyEnabled: boolean;
  readonly holdsMemorySlot: boolean;
  readonly hooks: HookSettings;
  /** Its `api.runtime`. The application, as the owner of its own tools, has none. */
  readonly runtime?: PluginRuntime;
  /** The exports of an SDK subpath, bound to this generation. Nothing where no file can be loaded. */
  readonly sdk?: (subpath: string) => Readonly<Record<string, unknown>> | undefined;
  /** Every call into the plugin's code goes through this, so that the SDK can find the host, and `api.runtime` the run. */
  readonly enter: <A>(run: () => A, origin?: RunOrigin) => A;
  /** As `enter`, for a call that starts timers and sockets: what they throw later can be laid on the plugin. */
  readonly launch: <A>(run: () => A, origin?: RunOrigin) => A;
  readonly explain: (thrown: unknown) => Fault;
}

/** Bundled plugins have it unless it is taken away; others need it granted. */
export const mayReadConversation = ({ origin, hooks }: Pick<Owner, "origin" | "hooks">): boolean =>
  hooks.allowConversationAccess ?? origin === "bundled";

export const mayWritePrompt = ({ hooks }: Pick<Owner, "hooks">): boolean =>
  hooks.allowPromptInjection !== false && hooks.allowConversationAccess !== false;
