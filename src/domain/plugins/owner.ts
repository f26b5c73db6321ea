import type { HookSettings } from "../config/settings.js";
import type { PluginKind } from "../contract/api.js";
import type { Location } from "../diagnostics/diagnostic.js";
import type { Origin } from "./candidate.js";
import type { Manifest } from "./manifest.js";

/** Something that plugin code threw, told in the plugin's own source lines. */
export interface Fault {
  readonly message: string;
  readonly location: Location | undefined;
  readonly stack: string | undefined;
}

/** One loaded generation of a plugin: whose a registration is, and what it has been granted. */
export interface Owner {
  readonly id: string;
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
  /** Every call into the plugin's code goes through this, so that the SDK can find the host. */
  readonly enter: <A>(run: () => A) => A;
  readonly explain: (thrown: unknown) => Fault;
}

/** Bundled plugins have it unless it is taken away; others need it granted. */
export const mayReadConversation = ({ origin, hooks }: Pick<Owner, "origin" | "hooks">): boolean =>
  hooks.allowConversationAccess ?? origin === "bundled";

export const mayWritePrompt = ({ hooks }: Pick<Owner, "hooks">): boolean =>
  hooks.allowPromptInjection !== false && hooks.allowConversationAccess !== false;
