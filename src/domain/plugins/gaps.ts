/** What the host says where it and OpenClaw differ, beside the ways in which `plugins check` reads that back. */
import type { Location, Problem } from "../diagnostics/diagnostic.js";

/** What Chela accepts, and today's OpenClaw does not. */
export type Unportable =
  | "async-register"
  | "activate"
  | "old-manifest"
  | "old-package-key"
  | "undeclared-tools"
  | "state-stores"
  | "state-lease"
  | "config-methods"
  | "import"
  | `method ${string}`
  | `hook ${string}`;

export const NOT_PORTABLE = " Chela accepts that, but today's OpenClaw does not.";

export const notPortable = (topic: Unportable, what: string, fix: string): Problem => ({
  code: "plugin_not_portable",
  topic,
  message: what + NOT_PORTABLE,
  fix,
});

export const removedImport = (specifier: string): Problem =>
  notPortable("import", `The import "${specifier}" has been removed.`, "Import from a subpath of openclaw/plugin-sdk.");

/** `name` is a whole subpath, or a list of `subpath#member`. */
export const missingImport = (name: string, location?: Location): Problem => ({
  code: "sdk_symbol_missing",
  topic: name.includes("#") ? "member" : "subpath",
  message: `It imports ${name}, which Chela lacks. Code that uses ${name.includes(", ") ? "them" : "it"} will fail.`,
  fix: "The compatibility page lists the SDK that Chela has.",
  location,
});

// These two travel in the text of an error, which a plugin may wrap in its own, so no code comes with them.

/** What a stand-in for a missing import throws. */
export const usedMissing = (pluginId: string, name: string): string =>
  `Plugin ${pluginId} used ${name}, which Chela's SDK lacks. See the compatibility page.`;

export const tellsOfMissing = (message: string): boolean => message.includes("which Chela's SDK lacks");

/** Follows the message of a `TypeError` that came after these look-ups had missed. */
export const missHint = (names: ReadonlyArray<string>): string =>
  ` (the plugin had asked for ${names.join(", ")}, which Chela lacks)`;

export const missedIn = (message: string): ReadonlyArray<string> | undefined =>
  /the plugin had asked for (.+), which Chela lacks/.exec(message)?.[1]?.split(", ");
